#include "analysis/job/steps.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "base/formatted.hpp"
#include "base/wording.hpp"

namespace wattline {
namespace {

void add_node(const NodeRow& node, StepRow& step) {
  if (step.command.empty()) step.command = node.provenance.command;
  if (node.energy_j) step.energy_j = step.energy_j.value_or(0) + *node.energy_j;
  if (node.exit_status && step.exit_status.value_or(0) == 0) step.exit_status = node.exit_status;
  step.complete = step.complete && node.complete;
  if (node.covered.empty()) return;
  const Interval span = step.span.value_or(node.covered.front());
  step.span = {std::min(span.start, node.covered.front().start), std::max(span.end, node.covered.back().end)};
}

std::vector<StepRow> steps_of(const Report& report) {
  std::map<std::string, StepRow> steps;
  std::set<std::pair<std::string_view, std::string_view>> seen;
  for (const NodeRow& node : report.nodes) {
    StepRow& step = steps[node.provenance.step];
    step.step = node.provenance.step;
    if (seen.emplace(node.provenance.step, node.provenance.node).second) ++step.nodes;
    add_node(node, step);
  }
  std::vector<StepRow> rows;
  rows.reserve(steps.size());
  for (auto& [name, step] : steps) rows.push_back(std::move(step));
  std::ranges::stable_sort(rows, {},
                           [](const StepRow& step) { return step.span ? step.span->start : all_time.end; });
  return rows;
}

/// A script's own recording fills the time between its steps, but only on its own node.
void find_time_between_steps(Report& report) {
  std::set<std::string> scripts;
  if (report.node_count() > 1) {
    for (const NodeRow& node : report.nodes)
      scripts.insert(property_of(node.provenance.properties, "started_by"));
    scripts.erase("");
  }
  double between_s = 0;
  std::optional<Nanos> end;
  for (StepRow& step : report.steps) {
    if (!step.span || scripts.contains(step.step)) continue;
    step.unmeasured_before_s =
        to_seconds(std::max<Nanos>(0, step.span->start - end.value_or(step.span->start)));
    between_s += step.unmeasured_before_s;
    end = std::max(end.value_or(step.span->end), step.span->end);
  }
  report.between_steps_s = between_s;
  if (between_s == 0) return;
  report.warnings.push_back(
      {"between-steps",
       formatted("{} between steps is not measured{}, so the total lacks what the nodes drew "
                 "meanwhile",
                 format_duration(between_s), scripts.empty() ? "" : " on every node")});
}

}  // namespace

std::vector<NodeSpan> spans_of(const Report& report) {
  std::vector<NodeSpan> spans;
  for (const NodeRow& node : report.nodes) {
    if (node.covered.empty() || !node.unix_start) continue;
    spans.push_back(
        {node.provenance.step, node.provenance.node, {*node.unix_start, node.covered.back().end}});
  }
  return spans;
}

void correct_clocks(const ClockErrors& errors, Report& report) {
  for (NodeRow& node : report.nodes) {
    const auto error = errors.find(node.provenance.node);
    if (error == errors.end() || !node.unix_start) continue;
    *node.unix_start -= error->second;
    for (Interval& span : node.covered) span = {span.start - error->second, span.end - error->second};
  }
  report.covered = covered_by(report.nodes);
}

void warn_of_clocks(const ClockErrors& errors, Report& report) {
  constexpr Nanos usual_stagger = 2 * second;
  std::vector<std::string> nodes;
  for (const auto& [node, error] : errors) {
    if (std::abs(error) <= usual_stagger) continue;
    nodes.push_back(formatted("{} ({} {})", node, format_duration(to_seconds(std::abs(error))),
                              error > 0 ? "ahead" : "behind"));
  }
  if (nodes.empty()) return;
  report.warnings.push_back(
      {"clocks-differ",
       formatted("the clock seems to be off on {}, so times are aligned by the steps' starts "
                 "and ends; the joules are not affected",
                 first_few(nodes))});
}

void sum_up_steps(Report& report) {
  report.steps = steps_of(report);
  find_time_between_steps(report);
  if (report.steps.size() < 2) return;
  std::map<std::string, std::size_t> order;
  for (const StepRow& step : report.steps) order.emplace(step.step, order.size());
  std::ranges::stable_sort(report.nodes, {},
                           [&](const NodeRow& node) { return order[node.provenance.step]; });
  std::ranges::stable_sort(report.ranks, {},
                           [&](const RankRow& rank) { return std::pair(rank.rank, order[rank.step]); });
}

}  // namespace wattline
