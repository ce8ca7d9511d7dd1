#pragma once

#include <string_view>
#include <vector>

#include "model/inventory.hpp"

namespace wattline::formats {

/// The device that a user calls by its id, index, meter, UUID or bus id; null for none.
const Device* device_called(const std::vector<Device>& devices, std::string_view text);

/// The readings are one column of a plain table, which may be any device's.
bool is_one_bare_meter(const Inventory& inventory);

}  // namespace wattline::formats
