#pragma once

#include <cstdint>

namespace wattline::cupti {

/// Asks the driver for its devices, unless that has been done. It fails harmlessly while the driver starts.
void learn_devices();

/// The UUID and PCI address of the device that has this number in this process.
const char* device_identifiers(std::uint32_t ordinal);

}  // namespace wattline::cupti
