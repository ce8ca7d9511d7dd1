#include <algorithm>

#include "base/formatted.hpp"
#include "sensors/amd/card_sensor.hpp"
#include "sensors/registry.hpp"
#include "sensors/sources.hpp"
#include "sensors/topology/overlap.hpp"

namespace wattline {
namespace {

Meter meter_of(const amd::Card& card, const Inventory& inventory) {
  Meter meter{.kind = card.is_mi300a() || card.is_integrated() ? MeterKind::apu : MeterKind::gpu};
  for (int number = 0; meter.id.empty() || inventory.find_meter(meter.id) != nullptr; ++number) {
    meter.id = formatted("{}{}", name_of(meter.kind), number);
  }
  meter.description =
      card.name + (meter.kind == MeterKind::apu ? ": CPU and GPU together" : " with its memory");
  if (card.devices.size() > 1) meter.description += formatted(", shared by {} devices", card.devices.size());
  if (!card.devices.empty()) meter.properties = card.devices.front().properties;
  if (card.revision) {
    meter.properties["gpu_metrics"] =
        formatted("revision {}.{}", card.revision->format, card.revision->content);
  }
  if (card.is_integrated() && has_meter_of_kind(inventory, MeterKind::package)) {
    set_aside(meter, "the CPU package, which is the same chip");
  } else if (card.closed_to_job && !card.is_integrated()) {
    meter.exclusion = closed_to_job;
  }
  return meter;
}

}  // namespace

void discover_amdgpu(const DiscoveryOptions& options, NodeSensors& node) {
  Inventory& inventory = node.inventory;
  const std::vector<amd::Card> cards = amd::find_cards(options.sysroot);
  if (cards.empty()) {
    inventory.absent.push_back({source_name::amdgpu,
                                formatted("no AMD GPU in {}", (options.sysroot / "sys/class/drm").string()),
                                "if the node has one, load the amdgpu module"});
  }
  for (const amd::Card& card : cards) {
    Meter meter = meter_of(card, inventory);
    auto sensor = amd::make_card_sensor(card, meter, inventory);
    for (Device device : card.devices) {
      if (sensor) device.meter = meter.id;
      inventory.devices.push_back(std::move(device));
    }
    if (!sensor) {
      inventory.absent.push_back(
          {source_name::amdgpu,
           formatted("{} in {} gives neither power nor energy", card.name, card.folder.string()),
           "check that its gpu_metrics or hwmon files can be read; a virtual function has none",
           meter.exclusion.empty()});
      continue;
    }
    if (card.revision && !card.metrics) {
      inventory.absent.push_back(
          {source_name::amdgpu,
           formatted("the gpu_metrics table of {} ({}) has an unknown layout", meter.id,
                     meter.properties["gpu_metrics"]),
           "none needed: its power comes from hwmon, though without an energy counter"});
    }
    node.sensors.push_back(std::move(sensor));
    register_meter(inventory, std::move(meter));
  }
}

}  // namespace wattline
