#include "analysis/job/meter_names.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/formatted.hpp"

namespace wattline {
namespace {

using Names = std::map<std::string, std::string>;

/// "gpu0" of "gpu0/memory"
std::string whole_of(const std::string& meter) {
  return meter.substr(0, meter.find('/'));
}

std::string renamed(const std::string& meter, const Names& names) {
  const auto name = names.find(whole_of(meter));
  return name == names.end() ? meter : name->second + meter.substr(name->first.size());
}

void rename_meters(Report& part, const Names& names) {
  for (MeterRow& meter : part.meters) {
    meter.id = renamed(meter.id, names);
    meter.parent = renamed(meter.parent, names);
  }
  for (Device& device : part.nodes.front().devices) device.meter = renamed(device.meter, names);
  for (RegionRow& region : part.regions) {
    for (JoulesByMeter* split : {&region.by_meter, &region.exclusive_by_meter, &region.subtotals}) {
      JoulesByMeter moved;
      for (const auto& [meter, joules] : *split) moved[renamed(meter, names)] = joules;
      *split = std::move(moved);
    }
  }
}

void add_step(MeterRow& sum, MeterRow& more) {
  for (const auto figure : {&MeterRow::energy_j, &MeterRow::covered_s, &MeterRow::unattributed_j,
                            &MeterRow::integrated_j, &MeterRow::counter_j, &MeterRow::gauge_j}) {
    if (more.*figure) sum.*figure = (sum.*figure).value_or(0) + *(more.*figure);
  }
  sum.update_period_s = std::max(sum.update_period_s, more.update_period_s);
  if (!sum.idle_w) sum.idle_w = more.idle_w;
  if (!sum.fit) sum.fit = more.fit;
}

}  // namespace

std::string identity_of(const std::string& meter, const Report& part) {
  const std::string whole = whole_of(meter);
  const auto row = std::ranges::find(part.meters, whole, &MeterRow::id);
  // Only NVML hides cards. A module whose counter is a card's own is known by that card.
  const bool is_cards_module =
      row != part.meters.end() && row->kind == MeterKind::module && row->channel.starts_with("nvml:energy");
  for (const Device& device : part.nodes.front().devices) {
    if (device.vendor != "NVIDIA") continue;
    const auto card = std::ranges::find(part.meters, device.meter, &MeterRow::id);
    if (device.meter == whole) return device.id + meter.substr(whole.size());
    if (is_cards_module && card != part.meters.end() && card->parent == whole)
      return "module of " + device.id;
  }
  return meter;
}

void unify_meter_names(std::span<Report> parts) {
  if (parts.size() < 2) return;
  Names by_identity;
  std::set<std::string> taken;
  for (Report& part : parts) {
    Names names;
    for (const MeterRow& meter : part.meters) {
      const std::string identity = identity_of(meter.id, part);
      if (meter.id != whole_of(meter.id) || identity == meter.id) continue;
      const auto [name, is_new] = by_identity.emplace(identity, meter.id);
      const auto is_free = [&](const std::string& id) {
        return (id == meter.id || std::ranges::count(part.meters, id, &MeterRow::id) == 0) &&
               taken.insert(id).second;
      };
      for (int number = 0; is_new && !is_free(name->second); ++number)
        name->second = formatted("{}{}", name_of(meter.kind), number);
      if (name->second != meter.id) names[meter.id] = name->second;
    }
    if (!names.empty()) rename_meters(part, names);
  }
}

void add_up_meters_over_steps(std::vector<MeterRow>& meters) {
  std::vector<MeterRow> rows;
  std::map<std::tuple<std::string, std::string, std::string, bool, std::string>, std::size_t> positions;
  for (MeterRow& meter : meters) {
    const auto [position, is_new] = positions.try_emplace(
        {meter.node, meter.id, meter.parent, meter.counted, meter.left_out_because}, rows.size());
    if (is_new) {
      rows.push_back(std::move(meter));
    } else {
      add_step(rows[position->second], meter);
    }
  }
  meters = std::move(rows);
}

}  // namespace wattline
