#include "sensors/topology/coverage.hpp"

#include <algorithm>
#include <initializer_list>

#include "sensors/cray.hpp"
#include "sensors/registry.hpp"
#include "sensors/sources.hpp"

namespace wattline {
namespace {

bool is_countable(const Meter& meter, const Inventory& inventory) {
  const auto bars_it = [&](const Meter& other) {
    if (other.exclusion.empty()) return false;
    return lies_within(inventory, other, meter) ||
           (other.kind != MeterKind::node && lies_within(inventory, meter, other));
  };
  return meter.kind != MeterKind::platform && std::ranges::none_of(inventory.meters, bars_it);
}

bool counts_any(const Inventory& inventory, std::initializer_list<MeterKind> kinds) {
  return std::ranges::any_of(inventory.meters, [&](const Meter& meter) {
    return std::ranges::count(kinds, meter.kind) > 0 && is_countable(meter, inventory);
  });
}

}  // namespace

bool has_countable_meter(const Inventory& inventory) {
  return std::ranges::any_of(inventory.meters,
                             [&](const Meter& meter) { return is_countable(meter, inventory); });
}

void mark_unmeasured_hardware(Inventory& inventory) {
  using enum MeterKind;
  const bool cpu_is_covered = counts_any(inventory, {node, module, socket, cpu, apu});
  const bool gpus_are_covered =
      counts_any(inventory, {node}) || std::ranges::any_of(inventory.meters, [&](const Meter& meter) {
        const bool holds_gpu = meter.id.starts_with(cray_meter::accelerator_prefix) ||
                               (meter.kind == module && !has_meter_of_kind(inventory, gpu));
        return holds_gpu && is_countable(meter, inventory);
      });

  bool cpu_is_flagged = false;
  for (AbsentSource& absent : inventory.absent) {
    const bool is_for_gpus = absent.source == source_name::nvml || absent.source == source_name::amdgpu;
    if (absent.source == source_name::cray) continue;
    if (is_for_gpus ? gpus_are_covered : cpu_is_covered) absent.leaves_energy_unmeasured = false;
    cpu_is_flagged |= !is_for_gpus && absent.leaves_energy_unmeasured;
  }

  // Every node has a CPU, so a total of GPUs alone lacks it even where no source saw a trace of a sensor.
  if (cpu_is_covered || cpu_is_flagged || counts_any(inventory, {package}) ||
      !has_countable_meter(inventory)) {
    return;
  }
  const auto rapl = std::ranges::find(inventory.absent, source_name::rapl_powercap, &AbsentSource::source);
  if (rapl != inventory.absent.end()) rapl->leaves_energy_unmeasured = true;
}

}  // namespace wattline
