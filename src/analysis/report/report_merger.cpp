#include "analysis/report/report_merger.hpp"

#include <algorithm>
#include <iterator>
#include <tuple>

#include "base/formatted.hpp"
#include "base/wording.hpp"

namespace wattline {
namespace {

void add_known(std::optional<double>& sum, std::optional<double> more) {
  if (more) sum = sum.value_or(0) + *more;
}

void add_joules(JoulesByMeter& sum, const JoulesByMeter& more) {
  for (const auto& [meter, joules] : more) sum[meter] += joules;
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
  add_known(sum.energy_j, more.energy_j);
  sum.after_close_j += more.after_close_j;
  sum.exclusive_j += more.exclusive_j;
  add_joules(sum.by_meter, more.by_meter);
  add_joules(sum.exclusive_by_meter, more.exclusive_by_meter);
  add_joules(sum.subtotals, more.subtotals);
}

Report without_energy(Report report) {
  report.covered.clear();
  report.energy_j.reset();
  report.origin.reset();
  report.unattributed_j.reset();
  for (MeterRow& meter : report.meters) {
    meter.counted = false;
    meter.unattributed_j.reset();
    if (meter.left_out_because.empty())
      meter.left_out_because = "modelled energy is never added to measured energy";
  }
  for (RegionRow& region : report.regions) {
    region = {.name = region.name, .kind = region.kind, .calls = region.calls, .time_s = region.time_s};
  }
  for (RankRow& rank : report.ranks) rank.energy_j = rank.mpi_energy_j = std::nullopt;
  return report;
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
    if (name_nodes && !node.empty()) nodes[position->second].push_back(node);
  }
  for (std::size_t i = 0; i < distinct.size(); ++i) {
    if (!nodes[i].empty())
      distinct[i].message = formatted("on {}: {}", first_few(nodes[i]), distinct[i].message);
  }
  return distinct;
}

void note_regions(Report& report, const char* code, std::string_view what,
                  bool (*affects)(const RegionRow&)) {
  std::vector<std::string> names;
  for (const RegionRow& region : report.regions) {
    if (affects(region)) names.push_back(quoted_name(region.name));
  }
  if (!names.empty()) report.warnings.push_back({code, formatted("{}: {}", what, first_few(names))});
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
  note_regions(
      report, "unresolved-regions",
      "calls shorter than the sensor's refresh get a share by time, which may be far from what they used",
      [](const RegionRow& region) { return region.energy_j && region.is_too_short(); });
  note_regions(report, "regions-without-readings",
               "some or all of the energy is missing, for lack of readings while they ran",
               [](const RegionRow& region) { return region.lacks_readings(); });
}

}  // namespace

void ReportMerger::Sum::add(Report other) {
  report.covered = united(report.covered, other.covered);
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
  const std::string name = node.nodes.empty() ? "" : node.nodes.front().provenance.node;
  for (Warning& warning : node.warnings) warnings_.emplace_back(name, std::move(warning));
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
                              counted_noun(modelled_.report.nodes.size(), "node"))});
    modelled_.report = without_energy(std::move(modelled_.report));
  }
  others_.add(std::move(modelled_.report));

  Report report = std::move(others_.report);
  std::ranges::sort(report.regions, [](const RegionRow& a, const RegionRow& b) {
    return std::tie(b.energy_j, b.time_s, a.name, a.kind) < std::tie(a.energy_j, a.time_s, b.name, b.kind);
  });
  std::ranges::stable_sort(report.ranks, {}, &RankRow::rank);
  report.warnings = by_message(warnings_, report.nodes.size() > 1);
  note_whole(report);
  return report;
}

}  // namespace wattline
