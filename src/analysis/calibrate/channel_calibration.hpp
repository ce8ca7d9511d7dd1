#pragma once

#include "analysis/calibrate/calibrate.hpp"
#include "analysis/energy/curve.hpp"
#include "analysis/energy/occupancy.hpp"

namespace wattline {

/// Fits one channel, whose energy is `curve`, and judges the fit. For what the readings cannot decide, it
/// adds a warning that says what would.
CalibratedChannel calibrate_channel(const Inventory& inventory, const Channel& channel,
                                    const EnergyCurve& curve, const Occupancy& occupancy, Warnings& warnings);

}  // namespace wattline
