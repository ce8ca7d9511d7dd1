#pragma once

#include <string_view>
#include <vector>

#include "model/meter.hpp"

namespace wattline {

/// The device that a probe means by UUIDs and PCI addresses, with spaces between; null if none is known.
/// Indices are never used, since each library and each process numbers the devices in its own way.
const Device* device_named(const std::vector<Device>& devices, std::string_view identifiers);

}  // namespace wattline
