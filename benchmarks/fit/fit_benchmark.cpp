// Times `wattline report` on a simulated hour of short kernels, beside plain integration of the same run.

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/formatted.hpp"
#include "simulator/simulated_recording.hpp"
#include "store/node_encoder.hpp"
#include "store/run_folder.hpp"
#include "support/comparison.hpp"

namespace wattline::benchmarks {
namespace {

namespace fs = std::filesystem;

fs::path write_run(const fs::path& run, Recording recording) {
  Channel& channel = recording.inventory.channels.front();
  channel.scale = 1e-3;
  NodeEncoder encoder({.node = "simulated"}, recording.inventory);
  for (const Reading& reading : channel.readings)
    encoder.add_reading(0, reading.time, std::llround(reading.raw * 1e3));
  for (const Activity& activity : recording.timeline.activities) encoder.define_activity(activity);
  const LaneIndex stream = encoder.define_lane(recording.timeline.lanes.front());
  recording.timeline.events->replay([&](std::span<const Event> events) {
    std::vector<RawEvent> raw(events.size());
    std::ranges::transform(events, raw.begin(), [](const Event& event) {
      return RawEvent{event.time, event.subject, event.type};
    });
    encoder.add_events(stream, Clock::monotonic, raw);
  });
  encoder.mark_complete();
  create_run_folder(run);
  fs::path path = node_file_path(run, "0", "simulated");
  if (!replace_file(path, encoder.take_bytes())) throw Error::in_file(path.string(), "cannot write it");
  return path;
}

void score_result(Scorecard& card, const nlohmann::json& report, const simulator::Workload& workload) {
  std::map<std::string, double> truth;
  const std::vector<double> joules = workload.joules_by_kernel();
  for (std::size_t kernel = 0; kernel < joules.size(); ++kernel)
    truth[simulator::kernel_name(kernel)] = joules[kernel];
  double ledger = report.at("unattributed_j");
  double inside = 0;
  std::vector<double> errors;
  for (const auto& row : report.at("regions")) {
    ledger += row.at("exclusive_j").get<double>();
    if (row.at("verdict") != "fitted") continue;
    const double true_j = truth.at(row.at("name"));
    errors.push_back(100 * std::abs(row.at("energy_j").get<double>() / true_j - 1));
    inside += row.at("low_j") <= true_j && true_j <= row.at("high_j") ? 1 : 0;
  }
  card.at_least("kernels fitted, with an interval", static_cast<double>(errors.size()),
                static_cast<double>(workload.kernels), "");
  card.figure("their median error", median(errors), "%");
  card.figure("intervals that contain the truth", 100 * inside / static_cast<double>(errors.size()), "%");
  card.at_most("imbalance of the ledger", std::abs(ledger / report.at("energy_j").get<double>() - 1), 1e-6,
               "");
}

int measure(const fs::path& scratch, bool is_counter) {
  simulator::Random random(1);
  const auto workload = simulator::simulate_workload(
      {.kernels = 500, .seconds = 3600, .shortest_s = 0.001, .longest_s = 0.0075}, random);
  const auto polls = simulator::simulate_sensor(
      workload, {.is_counter = is_counter, .period_s = 0.1003, .delay_s = 0.013}, random);
  const fs::path node =
      write_run(scratch / "run", simulator::simulated_recording(workload, polls, is_counter));

  Usage usage;
  const auto report = [&](const char* method) {
    fs::remove(summary_path(node));
    usage = run_program({WATTLINE_COMMAND, "report", node, "--json", "--method", method},
                        scratch / "report.json");
  };
  const auto seconds = median_seconds({[&] { report("integrate"); }, [&] { report("auto"); }}, 3);

  Scorecard card(formatted("fit, on a simulated hour of 500 kernels behind a 100 ms {}",
                           is_counter ? "counter" : "gauge"));
  card.at_least("launches", static_cast<double>(workload.launches.size()) / 1e6, 1, "million");
  card.figure("baseline: report --method integrate", seconds[0], "s");
  card.at_most("report", seconds[1], 5, "s");
  card.figure("report over the baseline", seconds[1] / seconds[0], "times");
  card.at_most("peak memory", usage.peak_rss_bytes / 1e6, 1000, "MB");
  score_result(card, nlohmann::json::parse(read_file(scratch / "report.json").value()), workload);
  return card.exit_status();
}

}  // namespace
}  // namespace wattline::benchmarks

int main() {
  using namespace wattline::benchmarks;
  return run_in_scratch_folder(
      [](const auto& scratch) { return std::max(measure(scratch, false), measure(scratch, true)); });
}
