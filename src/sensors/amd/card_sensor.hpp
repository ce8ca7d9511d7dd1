#pragma once

#include <memory>

#include "model/inventory.hpp"
#include "sensors/amd/cards.hpp"
#include "sensors/sensor.hpp"

namespace wattline::amd {

/// Adds a channel on `meter` for each value that the card gives, and makes their sensor. Null, with nothing
/// added, for a card that gives neither power nor energy.
std::unique_ptr<Sensor> make_card_sensor(const Card& card, Meter& meter, Inventory& inventory);

}  // namespace wattline::amd
