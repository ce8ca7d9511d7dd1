#pragma once

#include "model/inventory.hpp"

namespace wattline {

/// The time between readings where the user names none: 10 ms, or 23 ms on a node where that would cost more
/// than 1% of a core or show nothing more.
Nanos default_interval(const Inventory& inventory);

}  // namespace wattline
