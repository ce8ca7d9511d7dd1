#pragma once

#include "sensors/discovery.hpp"

namespace wattline {

// Each source adds its meters, channels and sensors to the node, or says why it is absent.

void discover_rapl_powercap(const DiscoveryOptions& options, NodeSensors& node);
/// Follows powercap, and steps in only where that gave no package.
void discover_rapl_perf(const DiscoveryOptions& options, NodeSensors& node);

/// The last resort, for a node where no meter can be counted.
void add_cpu_time_model(const DiscoveryOptions& options, NodeSensors& node);

}  // namespace wattline
