#include "sensors/discovery.hpp"

#include <algorithm>

#include "sensors/sources.hpp"

namespace wattline {

NodeSensors discover_sensors(const DiscoveryOptions& options) {
  NodeSensors node;
  discover_rapl_powercap(options, node);
  discover_rapl_perf(options, node);
  const auto countable = [](const Meter& meter) { return meter.kind != MeterKind::platform; };
  if (std::ranges::none_of(node.inventory.meters, countable)) add_cpu_time_model(options, node);
  return node;
}

}  // namespace wattline
