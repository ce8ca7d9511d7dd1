#include "analysis/report/node_report.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/energy/attribution.hpp"
#include "analysis/energy/meter_warnings.hpp"
#include "base/formatted.hpp"
#include "base/wording.hpp"

namespace wattline {
namespace {

double sum_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

/// Parts that exceed their whole leave a negative rest, which could make the unattributed energy negative.
/// The regions that got the excess give it back, in proportion.
void absorb_negative_unattributed(Attribution& attribution) {
  const double deficit = sum_of(attribution.unattributed_j);
  double negative = 0;
  for (const double joules : attribution.unattributed_j) negative += std::min(joules, 0.0);
  double attributed = 0;
  for (const auto& row : attribution.exclusive_j) attributed += sum_of(row);
  if (deficit >= 0 || attributed <= 0) return;

  std::vector<double> moved;
  for (double& joules : attribution.unattributed_j) {
    moved.push_back(std::min(joules, 0.0) * deficit / negative);
    joules -= moved.back();
  }
  for (auto* table : {&attribution.inclusive_j, &attribution.exclusive_j}) {
    for (std::vector<double>& row : *table) {
      const double share = sum_of(row) / attributed;
      for (std::size_t leaf = 0; leaf < row.size(); ++leaf) row[leaf] += moved[leaf] * share;
    }
  }
  for (auto& [rank, totals] : attribution.ranks) {
    totals.energy_j *= 1 + deficit / attributed;
    totals.mpi_energy_j *= 1 + deficit / attributed;
  }
}

class NodeReporter {
 public:
  NodeReporter(const Recording& recording, Interval window)
      : recording_(recording),
        node_(measure_node(recording, window)),
        attribution_(attribute_energy(recording, node_, window)) {
    absorb_negative_unattributed(attribution_);
    report_.warnings = recording.warnings;
    for (Warning& warning : meter_warnings(recording, node_, window))
      report_.warnings.push_back(std::move(warning));
  }

  Report report() && {
    add_meters();
    add_totals();
    for (std::size_t activity = 0; activity < attribution_.activities.size(); ++activity)
      add_region(activity);
    add_ranks();
    note_unmatched("unmatched-begin", &ActivityTotals::unmatched_begins,
                   "begun and never ended, so closed with the enclosing region or the thread");
    note_unmatched("unmatched-end", &ActivityTotals::unmatched_ends,
                   "ended without a begin on the same thread, so ignored");
    return std::move(report_);
  }

 private:
  void set_energy(MeterRow& row, const EnergyCurve& curve) const {
    row.energy_j = curve.total();
    if (recording_.timed) row.covered_s = to_seconds(total_length(curve.covered()));
  }

  MeterRow meter_row(std::size_t index) const {
    const Meter& meter = recording_.inventory.meters[index];
    const MeterPlace& place = node_.places[index];
    const MeterEnergy& energy = node_.energies[index];
    MeterRow row{.id = meter.id,
                 .node = recording_.provenance.node,
                 .kind = meter.kind,
                 .parent = place.parent ? meter.parent : "",
                 .description = meter.description,
                 .origin = meter.origin,
                 .counted = place.counted,
                 .left_out_because = place.left_out_because,
                 .properties = meter.properties};
    if (energy.channel == nullptr) return row;
    row.channel = energy.channel->name;
    set_energy(row, energy.energy.curve);
    if (energy.update_period) row.update_period_s = to_seconds(*energy.update_period);
    return row;
  }

  MeterRow rest_row(const Leaf& leaf, const MeterRow& whole) const {
    MeterRow row{.id = leaf.id,
                 .node = whole.node,
                 .kind = MeterKind::rest,
                 .parent = whole.id,
                 .description = formatted("derived: {} minus its parts", whole.id),
                 .origin = whole.origin,
                 .update_period_s = whole.update_period_s};
    set_energy(row, leaf.curve);
    return row;
  }

  void add_meters() {
    // The meters above the present one, each with its rest, which follows its parts.
    std::vector<std::pair<std::size_t, std::optional<MeterRow>>> open;
    const auto close_up_to = [&](std::optional<std::size_t> parent) {
      for (; !open.empty() && open.back().first != parent; open.pop_back()) {
        if (open.back().second) report_.meters.push_back(*open.back().second);
      }
    };
    for (const std::size_t index : tree_order(node_.places)) {
      close_up_to(node_.places[index].parent);
      MeterRow& row = report_.meters.emplace_back(meter_row(index));
      auto& rest = open.emplace_back(index, std::nullopt).second;
      const auto leaf = std::ranges::find(node_.leaves, index, &Leaf::meter);
      if (leaf == node_.leaves.end()) continue;
      if (leaf->is_rest) rest = rest_row(*leaf, row);
      (rest ? *rest : row).unattributed_j = attribution_.unattributed_j[leaf - node_.leaves.begin()];
    }
    close_up_to(std::nullopt);
  }

  void add_totals() {
    for (const MeterRow& meter : report_.meters) {
      if (!meter.counted) continue;
      report_.energy_j = report_.energy_j.value_or(0) + *meter.energy_j;
      report_.origin = meter.origin;
    }
    if (report_.energy_j) report_.unattributed_j = std::max(sum_of(attribution_.unattributed_j), 0.0);
    const Nanos offset = recording_.unix_offset.value_or(0);
    if (recording_.timed) report_.covered = node_.covered;
    for (Interval& interval : report_.covered) interval = {interval.start + offset, interval.end + offset};

    NodeRow& node = report_.nodes.emplace_back(
        NodeRow{recording_.provenance, recording_.inventory.devices, std::nullopt, recording_.exit_status});
    if (const auto start = start_of(recording_); start && recording_.unix_offset)
      node.unix_start = *start + offset;
    report_.dropped_events = recording_.dropped_events;
    report_.complete = recording_.complete;
  }

  void add_region(std::size_t activity) {
    const ActivityTotals& totals = attribution_.activities[activity];
    if (totals.calls == 0 && !totals.has_energy) return;
    RegionRow row{.name = recording_.timeline.activities[activity].name,
                  .kind = recording_.timeline.activities[activity].kind,
                  .calls = totals.calls,
                  .time_s = totals.time_ns / 1e9,
                  .short_time_s = totals.short_time_ns / 1e9,
                  .unseen_time_s = totals.unseen_time_ns / 1e9};
    row.after_close_j = totals.after_close_j;
    if (totals.has_energy) row.energy_j = 0;
    for (std::size_t leaf = 0; leaf < node_.leaves.size(); ++leaf) {
      const double inclusive = attribution_.inclusive_j[activity][leaf];
      const double exclusive = attribution_.exclusive_j[activity][leaf];
      if (inclusive == 0) continue;
      row.energy_j = row.energy_j.value_or(0) + inclusive;
      row.by_meter[node_.leaves[leaf].id] += inclusive;
      // A region that its callees fill is left with the rounding of a subtraction.
      if (std::abs(exclusive) > 1e-12 * std::abs(inclusive)) {
        row.exclusive_j += exclusive;
        row.exclusive_by_meter[node_.leaves[leaf].id] += exclusive;
      }
      const std::size_t meter = node_.leaves[leaf].meter;
      for (auto whole = node_.leaves[leaf].is_rest ? meter : node_.places[meter].part_of; whole;
           whole = node_.places[*whole].part_of) {
        row.subtotals[recording_.inventory.meters[*whole].id] += inclusive;
      }
    }
    report_.regions.push_back(std::move(row));
  }

  void add_ranks() {
    for (const auto& [rank, totals] : attribution_.ranks) {
      RankRow& row = report_.ranks.emplace_back(
          RankRow{.rank = rank, .node = recording_.provenance.node, .mpi_time_s = totals.mpi_time_s});
      if (!report_.energy_j) continue;
      row.energy_j = totals.energy_j;
      row.mpi_energy_j = totals.mpi_energy_j;
    }
  }

  void note_unmatched(const char* code, std::uint64_t ActivityTotals::* count, std::string_view what) {
    std::vector<std::string> names;
    for (std::size_t activity = 0; activity < attribution_.activities.size(); ++activity) {
      const std::uint64_t times = attribution_.activities[activity].*count;
      if (times == 0) continue;
      const std::string name = quoted_name(recording_.timeline.activities[activity].name);
      names.push_back(times == 1 ? name : formatted("{} ({} times)", name, times));
    }
    if (!names.empty()) report_.warnings.push_back({code, formatted("{}: {}", what, first_few(names))});
  }

  const Recording& recording_;
  NodeMeters node_;
  Attribution attribution_;
  Report report_;
};

}  // namespace

Report report_node(const Recording& recording, Interval window) {
  return NodeReporter(recording, window).report();
}

}  // namespace wattline
