#pragma once

#include "sensors/discovery.hpp"
#include "sensors/nvml/placement.hpp"

namespace wattline::nvml {

/// Asks the card for every value, and adds a channel for each that it gives, with their meters and sensors.
void add_card(const Card& card, NodeSensors& node);

}  // namespace wattline::nvml
