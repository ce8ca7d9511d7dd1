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

/// Whether CUDA_VISIBLE_DEVICES gives indices into an order that only CUDA knows: it puts the fastest model
/// first. All NVIDIA devices then count as visible.
bool is_cuda_order_unknown(const std::vector<Device>& devices, const Environment& environment);

/// Values of `Device::vendor`.
inline constexpr const char* nvidia_vendor = "NVIDIA";
inline constexpr const char* amd_vendor = "AMD";

}  // namespace wattline
