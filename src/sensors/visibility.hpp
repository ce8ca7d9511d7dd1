#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/environment.hpp"
#include "model/meter.hpp"

namespace wattline {

/// The ids of the devices that a process with this environment can use, going by CUDA_VISIBLE_DEVICES,
/// ROCR_VISIBLE_DEVICES, HIP_VISIBLE_DEVICES and their kin. Unset where nothing restricts it.
std::optional<std::vector<std::string>> visible_devices(const std::vector<Device>& devices,
                                                        const Environment& environment);

}  // namespace wattline
