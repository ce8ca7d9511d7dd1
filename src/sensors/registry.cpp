#include "sensors/registry.hpp"

#include <algorithm>

namespace wattline {

Meter& register_meter(Inventory& inventory, Meter meter) {
  if (Meter* known = inventory.find_meter(meter.id)) return *known;
  return inventory.meters.emplace_back(std::move(meter));
}

ChannelIndex register_channel(Inventory& inventory, Channel channel) {
  inventory.channels.push_back(std::move(channel));
  return static_cast<ChannelIndex>(inventory.channels.size() - 1);
}

bool has_meter_of_kind(const Inventory& inventory, MeterKind kind) {
  return std::ranges::any_of(inventory.meters, [kind](const Meter& meter) { return meter.kind == kind; });
}

bool lies_within(const Inventory& inventory, const Meter& inner, const Meter& outer) {
  const Meter* meter = &inner;
  while (meter != nullptr && meter->id != outer.id) meter = inventory.find_meter(meter->parent);
  return meter != nullptr;
}

}  // namespace wattline
