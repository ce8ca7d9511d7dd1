#include "analysis/report/report_merger.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <tuple>

#include "analysis/disjoint_sets.hpp"
#include "analysis/report/region_warnings.hpp"
#include "base/formatted.hpp"
#include "base/wording.hpp"

namespace wattline {
namespace {

void add_known(std::optional<double>& sum, std::optional<double> more) {
  if (more) sum = sum.value_or(0) + *more;
}

/// For figures that are only known if they are on every node that has energy.
void add_if_both(std::optional<double>& sum, bool sum_has_energy, std::optional<double> more,
                 bool more_has_energy) {
  if (!more_has_energy) return;
  if (!sum_has_energy) {
    sum = more;
  } else {
    sum = sum && more ? std::optional(*sum + *more) : std::nullopt;
  }
}

void add_joules(JoulesByMeter& sum, const JoulesByMeter& more) {
  // Nodes mostly have the same meters, so the hint mostly holds.
  auto next = sum.begin();
  for (const auto& [meter, joules] : more) {
    if (next == sum.end() || next->first != meter) next = sum.try_emplace(meter).first;
    (next++)->second += joules;
  }
}

template <typename Row>
void append(std::vector<Row>& rows, std::vector<Row>& more) {
  std::ranges::move(more, std::back_inserter(rows));
}

void add_region(RegionRow& sum, const RegionRow& more) {
  sum.calls += more.calls;
  sum.time_s += more.time_s;
  sum.short_time_s += more.short_time_s;
  sum.unseen_time_s += more.unseen_time_s;
  // Nodes share their kind of sensor and so its errors, which therefore add up in full.
  add_if_both(sum.half_width_j, sum.energy_j.has_value(), more.half_width_j, more.energy_j.has_value());
  add_if_both(sum.above_idle_j, sum.energy_j.has_value(), more.above_idle_j, more.energy_j.has_value());
  sum.is_fitted = sum.is_fitted || more.is_fitted;
  sum.is_inseparable = sum.is_inseparable || more.is_inseparable;
  add_known(sum.energy_j, more.energy_j);
  sum.after_close_j += more.after_close_j;
  sum.exclusive_j += more.exclusive_j;
  add_joules(sum.by_meter, more.by_meter);
  add_joules(sum.exclusive_by_meter, more.exclusive_by_meter);
  add_joules(sum.subtotals, more.subtotals);
}

/// A warning that several nodes share is given once, with their names.
Warnings by_message(const std::vector<std::pair<std::string, Warning>>& warnings, bool name_nodes) {
  Warnings distinct;
  std::vector<std::vector<std::string>> nodes;
  std::map<std::string, std::size_t> positions;
  for (const auto& [node, warning] : warnings) {
    const auto [position, is_new] = positions.try_emplace(warning.message, distinct.size());
    if (is_new) {
      distinct.push_back(warning);
      nodes.emplace_back();
    }
    std::vector<std::string>& names = nodes[position->second];
    if (name_nodes && !node.empty() && (names.empty() || names.back() != node)) names.push_back(node);
  }
  for (std::size_t i = 0; i < distinct.size(); ++i) {
    if (!nodes[i].empty())
      distinct[i].message = formatted("on {}: {}", first_few(nodes[i]), distinct[i].message);
  }
  return distinct;
}

/// Groups of different nodes that share a member become one.
std::vector<GroupRow> joined_groups(const Report& report, const RegionRows& rows) {
  const auto row_of = [&](const Activity& member) { return rows.at({member.name, member.kind}); };
  DisjointSets sets(report.regions.size());
  for (const GroupRow& group : report.groups) {
    for (const Activity& member : group.members) sets.join(row_of(member), row_of(group.members.front()));
  }
  std::vector<GroupRow> joined;
  for (const std::vector<std::size_t>& members : sets.joined_sets()) {
    GroupRow& whole = joined.emplace_back(GroupRow{.half_width_j = 0});
    for (const std::size_t row : members) {
      whole.members.push_back({report.regions[row].name, report.regions[row].kind});
      whole.energy_j += report.regions[row].exclusive_j;
    }
    double bounded_j = 0;
    for (const GroupRow& group : report.groups) {
      if (!std::ranges::binary_search(members, row_of(group.members.front()))) continue;
      *whole.half_width_j += group.half_width_j.value_or(group.energy_j);
      bounded_j += group.energy_j;
    }
    // Energy from nodes where a member was in no group has no bound here.
    if (std::abs(whole.energy_j - bounded_j) > 1e-6 * whole.energy_j) whole.half_width_j.reset();
  }
  std::ranges::sort(joined, std::greater(), &GroupRow::energy_j);
  return joined;
}

void note_whole(Report& report) {
  if (report.dropped_events > 0) {
    report.warnings.push_back(
        {"dropped-events",
         formatted("{} could not be recorded, so regions lack calls and that energy went to the "
                   "regions around them; annotate fewer, longer regions",
                   counted_noun(report.dropped_events, "event"))});
  }
  if (!report.energy_j) {
    report.warnings.push_back({"no-energy", "no meter that counts gave readings, so the energy is unknown"});
    return;
  }
  for (Warning& warning : region_warnings(report)) report.warnings.push_back(std::move(warning));
}

}  // namespace

Report without_energy(Report report, const std::string& reason) {
  report.covered.clear();
  report.energy_j.reset();
  report.origin.reset();
  report.above_idle_j.reset();
  report.unattributed_j.reset();
  for (MeterRow& meter : report.meters) {
    meter.counted = false;
    meter.unattributed_j.reset();
    if (meter.left_out_because.empty()) meter.left_out_because = reason;
  }
  for (RegionRow& region : report.regions) {
    region = {.name = region.name, .kind = region.kind, .calls = region.calls, .time_s = region.time_s};
  }
  report.groups.clear();
  for (NodeRow& node : report.nodes) {
    node.energy_j.reset();
    node.covered.clear();
  }
  for (RankRow& rank : report.ranks) rank.forget_energy();
  return report;
}

void ReportMerger::Sum::add(Report other) {
  add_if_both(report.above_idle_j, report.energy_j.has_value(), other.above_idle_j,
              other.energy_j.has_value());
  append(report.groups, other.groups);
  add_known(report.energy_j, other.energy_j);
  add_known(report.unattributed_j, other.unattributed_j);
  if (other.origin) report.origin = other.origin;
  append(report.meters, other.meters);
  append(report.ranks, other.ranks);
  append(report.nodes, other.nodes);
  report.dropped_events += other.dropped_events;
  report.complete = report.complete && other.complete;
  for (RegionRow& region : other.regions) {
    if (!region.energy_j) region.unseen_time_s = region.time_s;
    const auto [row, is_new] = region_rows.try_emplace({region.name, region.kind}, report.regions.size());
    if (is_new) {
      report.regions.push_back(std::move(region));
    } else {
      add_region(report.regions[row->second], region);
    }
  }
}

void ReportMerger::add(Report node) {
  NodeRow& row = node.nodes.at(0);
  row.energy_j = node.energy_j;
  row.covered = std::move(node.covered);
  row.complete = node.complete;
  for (Warning& warning : node.warnings) warnings_.emplace_back(row.provenance.node, std::move(warning));
  Sum& sum = node.origin == Origin::modelled ? modelled_ : others_;
  sum.add(std::move(node));
}

void ReportMerger::add_missing(const Warning& cause) {
  warnings_.emplace_back("", cause);
  others_.report.complete = false;
}

Report ReportMerger::finish() && {
  if (others_.report.energy_j && modelled_.report.energy_j) {
    warnings_.emplace_back(
        "", Warning{"mixed-origins",
                    formatted("the total leaves out {} with modelled energy, which is never added "
                              "to measured energy",
                              counted_noun(modelled_.report.node_count(), "node"))});
    modelled_.report =
        without_energy(std::move(modelled_.report), "modelled energy is never added to measured energy");
  }
  others_.add(std::move(modelled_.report));

  Report report = std::move(others_.report);
  report.covered = covered_by(report.nodes);
  report.groups = joined_groups(report, others_.region_rows);
  std::ranges::sort(report.regions, [](const RegionRow& a, const RegionRow& b) {
    return std::tie(b.energy_j, b.time_s, a.name, a.kind) < std::tie(a.energy_j, a.time_s, b.name, b.kind);
  });
  std::ranges::stable_sort(report.ranks, {}, &RankRow::rank);
  report.warnings = by_message(warnings_, report.node_count() > 1);
  note_whole(report);
  return report;
}

}  // namespace wattline
