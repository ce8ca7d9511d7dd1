#pragma once

#include "analysis/energy/node_meters.hpp"

namespace wattline {

/// All that a reader must know about a node's meters within `window`: what is absent, failed, left out or
/// in doubt.
Warnings meter_warnings(const Recording& recording, const NodeMeters& node, Interval window);

}  // namespace wattline
