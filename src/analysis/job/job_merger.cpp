#include "analysis/job/job_merger.hpp"

#include <algorithm>

#include "analysis/job/meter_names.hpp"
#include "analysis/job/steps.hpp"
#include "base/formatted.hpp"

namespace wattline {
namespace {

bool warns_of(const Report& part, std::string_view code) {
  return std::ranges::count(part.warnings, code, &Warning::code) > 0;
}

bool was_launched(const Report& part) {
  return part.nodes.front().provenance.properties.contains("launched");
}

/// Whether the job is known to have used more than its files measure.
bool lacks_hardware(const Report& part) {
  const auto is_silent_gpu = [](const MeterRow& meter) {
    return meter.kind == MeterKind::gpu && meter.parent.empty() &&
           meter.left_out_because == "no usable readings";
  };
  return warns_of(part, "device-unread") || warns_of(part, "step-unrecorded") ||
         warns_of(part, "launch-unrecorded") ||
         (was_launched(part) && part.energy_j && std::ranges::any_of(part.meters, is_silent_gpu));
}

Report as_login_node(Report part) {
  Report apart = without_energy(std::move(part), "this node only launched the job");
  // The others are about figures that no longer count.
  std::erase_if(apart.warnings, [](const Warning& warning) {
    return !warning.code.ends_with("-unrecorded") && warning.code != "incomplete-run" &&
           warning.code != "record-killed";
  });
  return apart;
}

}  // namespace

void JobMerger::add_node(std::vector<Report> parts) {
  unify_meter_names(parts);
  const bool has_ranks = std::ranges::any_of(
      parts, [](const Report& part) { return was_launched(part) || !part.ranks.empty(); });
  for (Report& part : parts) {
    NodeRow& node = part.nodes.front();
    roll_call_.note(node, !warns_of(part, "incomplete-run"));
    if (was_launched(part)) scripts_.insert(property_of(node.provenance.properties, "started_by"));
    if (lacks_hardware(part)) part.complete = false;
    if (has_ranks || node.provenance.environment.contains("SLURMD_NODENAME")) {
      merger_.add(std::move(part));
    } else {
      possible_logins_.push_back(std::move(part));
    }
  }
}

void JobMerger::add_unreadable(const std::string& step, const std::string& node, const std::string& cause) {
  roll_call_.note_unreadable(step, node);
  merger_.add_missing({"node-unreadable", formatted("a node is missing from the total: {}", cause)});
}

Report JobMerger::finish(bool is_whole_run, const std::optional<ClockErrors>& corrected) && {
  scripts_.erase("");
  for (Report& part : possible_logins_) {
    const bool is_login =
        scripts_.contains(part.nodes.front().provenance.step) || warns_of(part, "step-unrecorded");
    merger_.add(is_login ? as_login_node(std::move(part)) : std::move(part));
  }
  Report report = std::move(merger_).finish();
  if (report.node_count() < report.nodes.size()) add_up_meters_over_steps(report.meters);
  const ClockErrors errors = corrected ? *corrected : find_clock_errors(spans_of(report));
  if (!corrected) correct_clocks(errors, report);
  warn_of_clocks(errors, report);
  sum_up_steps(report);
  if (is_whole_run) roll_call_.name_missing(report);
  return report;
}

}  // namespace wattline
