#pragma once

#include "model/calibration.hpp"
#include "model/inventory.hpp"

namespace wattline {

/// A calibration's description of a channel, without its figures.
ChannelCalibration identify_channel(const Inventory& inventory, const Channel& channel);

/// The entry for this very channel or, failing that, for the same kind of sensor on the same model of device.
/// Null where there is none.
const ChannelCalibration* matching_calibration(const Calibration& calibration, const Inventory& inventory,
                                               const Channel& channel);

}  // namespace wattline
