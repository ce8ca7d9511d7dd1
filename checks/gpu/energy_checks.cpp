#include <algorithm>
#include <cmath>

#include "base/formatted.hpp"
#include "checks.hpp"
#include "formats/import.hpp"

namespace wattline::gpu_check {
namespace {

/// The error that timing alone allows: a counter shows a change up to one refresh and one poll late.
double tolerance_over(Rig& rig, double floor) {
  return floor + 0.15 / rig.phase_s();
}

Verdict compare(const char* what, double joules, const char* reference, double reference_j,
                double tolerance) {
  const double error = joules / reference_j - 1;
  return passes_if(std::abs(error) <= tolerance,
                   formatted("{} {:.1f} J, {} {:.1f} J: {:+.2f}% (limit {:.2f}%)", what, joules, reference,
                             reference_j, 100 * error, 100 * tolerance));
}

/// NVML's counter, or on a GPU without one, its power.
Verdict compare_with_nvml(Rig& rig, const char* what, double joules, Interval interval) {
  const Testimony& testimony = rig.load_run().testimony;
  const bool has_counter = !testimony.counter.empty();
  return compare(what, joules, has_counter ? "NVML's counter" : "NVML's power",
                 joules_in(has_counter ? testimony.counter : testimony.gauge, interval),
                 tolerance_over(rig, 0.01));
}

const Json& region(Rig& rig, const char* name) {
  return row_with(rig.load_run().report.at("regions"), "name", name);
}

double joules_on(const Json& row, const Json& meter) {
  const std::string id = meter.at("id");
  return row.at(row.at("by_meter").contains(id) ? "by_meter" : "subtotals").at(id);
}

}  // namespace

Verdict check_load(Rig& rig) {
  const auto watts_in = [&](const char* name) {
    return joules_on(region(rig, name), rig.gpu_meter()) / region(rig, name).at("time_s").get<double>();
  };
  const double idle_w = watts_in("idle");
  const double busy_w = watts_in("busy");
  const double needed_w = idle_w + std::max(10.0, idle_w / 10);
  return passes_if(idle_w > 0 && busy_w >= needed_w,
                   formatted("idle {:.1f} W, busy {:.1f} W (at least {:.1f} W)", idle_w, busy_w, needed_w));
}

Verdict check_total(Rig& rig) {
  const Json& report = rig.load_run().report;
  const Json& meter = row_with(report.at("meters"), "id", rig.counter_meter().at("id"));
  const Nanos start = parse_date(report.at("nodes").at(0).at("started").get<std::string>(), 0).value();
  return compare_with_nvml(rig, "recorded", meter.at("energy_j"),
                           {start, start + from_seconds(report.at("duration_s"))});
}

Verdict check_regions(Rig& rig) {
  const Verdict idle = compare_with_nvml(rig, "idle", joules_on(region(rig, "idle"), rig.counter_meter()),
                                         rig.load_run().idle);
  const Verdict busy = compare_with_nvml(rig, "busy", joules_on(region(rig, "busy"), rig.counter_meter()),
                                         rig.load_run().busy);
  return passes_if(idle.outcome == Outcome::pass && busy.outcome == Outcome::pass,
                   idle.figures + "; " + busy.figures);
}

Verdict check_gauge(Rig& rig) {
  const LoadRun& run = rig.load_run();
  if (run.testimony.counter.empty()) return skipped("this GPU has no energy counter");
  const Interval both{run.idle.start, run.busy.end};
  Verdict verdict = compare("counter", joules_in(run.testimony.counter, both), "integrated power",
                            joules_in(run.testimony.gauge, both), 0.1);
  for (const Json& warning : run.report.at("warnings")) {
    if (warning.at("code") != "counter-gauge-disagree" && warning.at("code") != "counter-stuck") continue;
    const std::string message = warning.at("message");
    if (!message.starts_with(rig.counter_meter().at("id").get<std::string>() + ":")) continue;
    verdict = passes_if(false, verdict.figures + "; wattline warns: " + message);
  }
  return verdict;
}

}  // namespace wattline::gpu_check
