#include "sensors/topology/containment.hpp"

#include <algorithm>
#include <initializer_list>

#include "sensors/cray.hpp"
#include "sensors/topology/overlap.hpp"

namespace wattline {
namespace {

using Meters = std::vector<Meter*>;

bool is_accelerator(const Meter& meter) {
  return meter.id.starts_with(cray_meter::accelerator_prefix);
}

/// The outermost meters of these kinds that come from other sources than Cray's.
Meters roots_of(Inventory& inventory, std::initializer_list<MeterKind> kinds) {
  Meters found;
  for (Meter& meter : inventory.meters) {
    const bool is_crays =
        is_accelerator(meter) || meter.id == cray_meter::cpu || meter.id == cray_meter::memory;
    if (meter.parent.empty() && !is_crays && std::ranges::count(kinds, meter.kind) > 0)
      found.push_back(&meter);
  }
  return found;
}

bool is_excluded(const Meter* meter) {
  return !meter->exclusion.empty();
}

/// RAPL below an APU would suggest a split between CPU and GPU that the chip does not measure.
void set_aside_rapl_within_apus(Inventory& inventory) {
  if (std::ranges::all_of(roots_of(inventory, {MeterKind::apu}), is_excluded)) return;
  for (Meter* meter : roots_of(inventory, {MeterKind::package, MeterKind::core, MeterKind::dram})) {
    set_aside(*meter, "the APUs' meters");
  }
}

std::string pci_address_of(const Meter& meter, const Inventory& inventory) {
  const auto device = std::ranges::find(inventory.devices, meter.id, &Device::meter);
  return device == inventory.devices.end() ? "" : device->pci_address;
}

/// Nothing says which card is which accelerator. PCI order is taken only where the total cannot depend on it:
/// when the numbers agree and all the cards are the job's.
void join_accelerators(Inventory& inventory) {
  Meters accelerators;
  for (Meter& meter : inventory.meters) {
    if (is_accelerator(meter)) accelerators.push_back(&meter);
  }
  Meters cards = roots_of(inventory, {MeterKind::gpu, MeterKind::apu});
  const bool has_modules = !roots_of(inventory, {MeterKind::module, MeterKind::socket}).empty();
  if (cards.empty() && !has_modules) return;
  if (has_modules || cards.size() != accelerators.size() || std::ranges::any_of(cards, is_excluded)) {
    for (Meter* meter : accelerators) set_aside(*meter, "the cards' own meters");
    return;
  }
  std::ranges::stable_sort(cards, {}, [&](const Meter* card) { return pci_address_of(*card, inventory); });
  for (std::size_t at = 0; at < cards.size(); ++at) {
    cards[at]->parent = accelerators[at]->id;
    accelerators[at]->kind = cards[at]->kind;
  }
}

void join_cray_node(Inventory& inventory) {
  const bool cpu_is_on_a_shared_meter =
      !roots_of(inventory, {MeterKind::module, MeterKind::socket, MeterKind::cpu, MeterKind::apu}).empty();
  join_accelerators(inventory);
  for (const auto& [id, kind] :
       {std::pair{cray_meter::cpu, MeterKind::package}, std::pair{cray_meter::memory, MeterKind::dram}}) {
    Meter* part = inventory.find_meter(id);
    if (part == nullptr) continue;
    if (cpu_is_on_a_shared_meter) {
      set_aside(*part, "the processors' own meters");
      continue;
    }
    for (Meter* meter : roots_of(inventory, {kind})) meter->parent = id;
  }

  if (inventory.find_meter(cray_meter::node) == nullptr) return;
  for (Meter& meter : inventory.meters) {
    const bool is_outside = meter.kind == MeterKind::node || meter.kind == MeterKind::platform;
    // A GPU that is another job's stays inside, and so keeps the node's meter out of the total.
    if (meter.parent.empty() && !is_outside && !is_set_aside(meter)) meter.parent = cray_meter::node;
  }
}

}  // namespace

void join_meters(Inventory& inventory) {
  for (Meter& meter : inventory.meters) {
    if (inventory.find_meter(meter.parent) == nullptr) meter.parent.clear();
    if (inventory.find_meter(meter.may_mirror) == nullptr) meter.may_mirror.clear();
  }
  set_aside_rapl_within_apus(inventory);
  join_cray_node(inventory);
}

}  // namespace wattline
