#include "analysis/energy/meter_tree.hpp"

#include <algorithm>
#include <cmath>

#include "base/formatted.hpp"

namespace wattline {
namespace {

const Channel* counter_of(const Inventory& inventory, const std::string& meter) {
  const auto found = std::ranges::find_if(inventory.channels, [&](const Channel& channel) {
    return channel.meter == meter && channel.quantity == Quantity::energy && channel.readings.size() >= 2;
  });
  return found == inventory.channels.end() ? nullptr : &*found;
}

/// One counter read under two names interleaves with itself: each value of one lies between the neighbouring
/// values of the other. Two counters that merely rise alike drift out of step, or never were in it.
bool interleave(const std::vector<Reading>& a, const std::vector<Reading>& b) {
  std::size_t compared = 0;
  std::size_t between = 0;
  std::size_t next = 1;
  for (const Reading& reading : a) {
    while (next < b.size() && b[next].time <= reading.time) ++next;
    // The neighbours lie a read further out, since both may carry one timestamp and yet be read in turn.
    const double low = b[next >= 2 ? next - 2 : 0].raw;
    const double high = b[std::min(next, b.size() - 1)].raw;
    if (high < low || reading.time <= b.front().time || reading.time >= b.back().time) continue;
    ++compared;
    if (low <= reading.raw && reading.raw <= high) ++between;
  }
  if (compared > 0) return between * 10 >= compared * 9;
  return std::abs(a.front().raw - b.front().raw) <= std::abs(b.back().raw - b.front().raw);
}

bool is_mirror(const Inventory& inventory, const Meter& meter) {
  if (meter.may_mirror.empty() || meter.may_mirror == meter.id) return false;
  const Channel* own = counter_of(inventory, meter.id);
  const Channel* other = counter_of(inventory, meter.may_mirror);
  return own != nullptr && other != nullptr && interleave(own->readings, other->readings);
}

/// A parent that would close a cycle is ignored.
void link_parents(const Inventory& inventory, std::vector<MeterPlace>& places) {
  for (std::size_t index = 0; index < places.size(); ++index) {
    const Meter* parent = inventory.find_meter(inventory.meters[index].parent);
    if (parent == nullptr) continue;
    const std::size_t candidate = parent - inventory.meters.data();
    std::optional<std::size_t> above = candidate;
    while (above && *above != index) above = places[*above].parent;
    if (!above) places[index].parent = candidate;
  }
}

bool is_device(MeterKind kind) {
  return kind == MeterKind::gpu || kind == MeterKind::apu || kind == MeterKind::module;
}

/// Fills in the reasons that do not depend on what is counted.
void leave_out(const Inventory& inventory, const std::vector<std::size_t>& order,
               std::vector<MeterPlace>& places) {
  std::vector<bool> with_its_parts(places.size());
  for (const std::size_t index : order) {
    const Meter& meter = inventory.meters[index];
    MeterPlace& place = places[index];
    if (place.parent && with_its_parts[*place.parent]) {
      place.left_out_because = formatted("part of {}", inventory.meters[*place.parent].id);
    } else if (!meter.exclusion.empty()) {
      place.left_out_because = meter.exclusion;
    } else if (is_mirror(inventory, meter)) {
      place.left_out_because = formatted("repeats {}", meter.may_mirror);
    } else if (meter.kind == MeterKind::platform) {
      place.left_out_because = "overlaps the other meters to an unknown extent";
    }
    const bool node_wide = meter.kind == MeterKind::node || meter.kind == MeterKind::platform;
    with_its_parts[index] = !place.left_out_because.empty() && !node_wide;
  }
  for (const std::size_t index : order) {
    const Meter& meter = inventory.meters[index];
    if (meter.exclusion.empty() || !is_device(meter.kind)) continue;
    for (auto above = places[index].parent; above; above = places[*above].parent) {
      std::string& reason = places[*above].left_out_because;
      if (reason.empty()) reason = formatted("contains {}, which is not the job's", meter.id);
    }
  }
}

}  // namespace

std::vector<MeterPlace> place_meters(const Inventory& inventory, const std::vector<bool>& has_energy) {
  std::vector<MeterPlace> places(inventory.meters.size());
  link_parents(inventory, places);
  const std::vector<std::size_t> order = tree_order(places);
  leave_out(inventory, order, places);

  const bool any_measured = std::ranges::any_of(order, [&](std::size_t index) {
    return has_energy[index] && places[index].left_out_because.empty() &&
           inventory.meters[index].origin == Origin::measured;
  });
  for (const std::size_t index : order) {
    MeterPlace& place = places[index];
    if (!place.left_out_because.empty()) continue;
    if (!has_energy[index]) {
      place.left_out_because = "no usable readings";
    } else if (any_measured && inventory.meters[index].origin == Origin::modelled) {
      place.left_out_because = "modelled energy is never added to measured energy";
    } else {
      place.part_of = place.parent;
      while (place.part_of && !places[*place.part_of].in_total())
        place.part_of = places[*place.part_of].parent;
      place.counted = !place.part_of;
    }
  }
  return places;
}

std::vector<std::size_t> tree_order(const std::vector<MeterPlace>& places) {
  std::vector<std::vector<std::size_t>> children(places.size());
  std::vector<std::size_t> waiting;
  for (std::size_t index = places.size(); index-- > 0;) {
    (places[index].parent ? children[*places[index].parent] : waiting).push_back(index);
  }
  std::vector<std::size_t> order;
  while (!waiting.empty()) {
    order.push_back(waiting.back());
    waiting.pop_back();
    waiting.insert(waiting.end(), children[order.back()].begin(), children[order.back()].end());
  }
  return order;
}

}  // namespace wattline
