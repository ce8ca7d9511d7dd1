// Times `wattline report` on a Score-P-like archive beside libotf2 reading the same archive and doing
// nothing.
#include <cmath>
#include <nlohmann/json.hpp>
#include <random>

#include "archive_writer.hpp"
#include "bare_reader.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/formatted.hpp"
#include "support/comparison.hpp"

namespace wattline::benchmarks {
namespace {

constexpr int ranks = 4;
constexpr int threads_per_rank = 2;
constexpr int duration_s = 20;
constexpr double gpu_watts = 300;

struct Workload {
  std::filesystem::path anchor;
  std::uint64_t calls = 0;
  std::uint64_t samples = 0;
};

/// Each rank has a GPU, an energy counter that is sampled every millisecond, and threads that run steps of
/// nested calls at random times. The first thread launches a kernel in every tenth step.
Workload write_archive(const std::filesystem::path& folder, int steps_per_thread) {
  test::ArchiveWriter writer(folder, OTF2_CHUNK_SIZE_EVENTS_DEFAULT);
  Workload workload;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): every run must time the same archive.
  std::uniform_real_distribution<double> share(0, 1);
  std::vector<OTF2_RegionRef> regions(200);
  for (int number = 0; auto& region : regions) region = writer.region(formatted("function_{}", number++));
  const auto node = writer.node("node");
  const double step_s = static_cast<double>(duration_s) / steps_per_thread;
  for (int rank = 0; rank < ranks; ++rank) {
    const auto process = writer.process(node);
    const auto stream = writer.stream(process, rank, "AMD Instinct MI300A");
    for (int number = 0; number < threads_per_rank; ++number) {
      const auto thread = writer.thread(process);
      for (int step = 0; step < steps_per_thread; ++step) {
        const auto in_quarter = [&](int quarter) {
          return (step + (quarter + 0.99 * share(random)) / 4) * step_s;
        };
        const auto outer = regions[random() % 20];
        writer.enter(thread, in_quarter(0), outer);
        writer.call(thread, in_quarter(1), in_quarter(2), regions[20 + random() % 170]);
        const double end = in_quarter(3);
        if (number == 0 && step % 10 == 0) {
          const auto kernel = 190 + random() % 10;
          writer.callsite(thread, end, kernel);
          writer.enter(stream, end + step_s, regions[kernel]);
          writer.callsite(stream, end + step_s, kernel);
          writer.leave(stream, end + 8 * step_s, regions[kernel]);
          ++workload.calls;
        }
        writer.leave(thread, end, outer);
        workload.calls += 2;
      }
    }
    const auto sampler = writer.sampler(process);
    const auto energy = writer.instance(
        writer.metric({{formatted("A2rocm_smi:::energy_count:device={}", rank)}}), sampler, node);
    for (int ms = 0; ms <= duration_s * 1000; ++ms, ++workload.samples) {
      writer.sample(sampler, ms / 1e3, energy, {gpu_watts * 1e3 * ms});
    }
  }
  workload.anchor = writer.finish();
  return workload;
}

void check_report(const std::filesystem::path& output, const Workload& workload) {
  const auto report = nlohmann::json::parse(read_file(output).value_or(""));
  std::uint64_t calls = 0;
  for (const auto& region : report.at("regions")) calls += region.at("calls").get<std::uint64_t>();
  const double missing_j = ranks * gpu_watts * duration_s - report.at("energy_j").get<double>();
  if (calls != workload.calls || std::abs(missing_j) > 1e-3) throw Error("the report is wrong");
}

void compare(Scorecard& card, const std::filesystem::path& folder, int steps_per_thread, int rounds) {
  const Workload workload = write_archive(folder, steps_per_thread);
  const std::uint64_t events = 2 * workload.calls + workload.samples;
  const auto expect_all = [&](std::uint64_t count) {
    if (count != events) throw Error("the bare reader missed events");
  };
  const auto output = folder / "report.json";
  Usage usage;
  const auto seconds = median_seconds(
      {[&] { expect_all(count_in_time_order(workload.anchor)); },
       [&] { expect_all(count_by_location(workload.anchor)); },
       [&] {
         usage = run_program({WATTLINE_COMMAND, "report", workload.anchor, "--json", "--method", "integrate"},
                             output);
       },
       [&] { run_program({WATTLINE_COMMAND, "report", workload.anchor, "--json"}); }},
      rounds);
  check_report(output, workload);
  const auto size = formatted("{:.0f} million events", static_cast<double>(events) / 1e6);
  card.figure(size + ": bare libotf2, global reader", seconds[0], "s");
  card.figure(size + ": bare libotf2, location by location", seconds[1], "s");
  card.figure(size + ": report --method integrate", seconds[2], "s");
  card.figure(size + ": its CPU time, on all threads", usage.cpu_s, "s");
  card.at_most(size + ": report over the global reader", seconds[2] / seconds[0], 1.5, "x");
  card.figure(size + ": the same with the fit", seconds[3] / seconds[0], "x");
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace wattline::benchmarks

int main() {
  using namespace wattline::benchmarks;
  return run_in_scratch_folder([](const std::filesystem::path& folder) {
    Scorecard card("OTF2 input");
    compare(card, folder / "cached", 250'000, 5);
    // Most of this one does not fit in the importer's cache, and is read twice.
    compare(card, folder / "large", 1'500'000, 3);
    return card.exit_status();
  });
}
