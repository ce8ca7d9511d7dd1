// Times `wattline report` on simulated runs, beside merely decoding their events.

#include <array>
#include <random>

#include "base/error.hpp"
#include "base/formatted.hpp"
#include "store/node_encoder.hpp"
#include "store/node_reader.hpp"
#include "store/run_folder.hpp"
#include "support/comparison.hpp"

namespace wattline::benchmarks {
namespace {

namespace fs = std::filesystem;

constexpr int threads = 8;
constexpr int names = 500;
constexpr Nanos poll = 10 * millisecond;
constexpr int events_per_thread_and_poll = 400;

/// Two sockets and four GPUs: 14 meters.
Inventory simulated_node() {
  Inventory node;
  const auto add = [&](const std::string& id, MeterKind kind, const std::string& parent) {
    node.meters.push_back({.id = id, .kind = kind, .parent = parent});
    node.channels.push_back({.meter = id, .name = "simulated", .quantity = Quantity::energy, .scale = 1e-6});
  };
  for (int socket = 0; socket < 2; ++socket) {
    const std::string package = formatted("package{}", socket);
    add(package, MeterKind::package, "");
    add(package + "/core", MeterKind::core, package);
    add(formatted("dram{}", socket), MeterKind::dram, "");
  }
  for (int index = 0; index < 4; ++index) {
    const std::string gpu = formatted("gpu{}", index);
    node.devices.push_back({.id = gpu, .meter = gpu});
    add(gpu, MeterKind::gpu, "");
    add(gpu + "/memory", MeterKind::gpu_memory, gpu);
  }
  return node;
}

/// Pairs of nested regions at random instants, so that the threads interleave unpredictably.
std::vector<RawEvent> simulated_events(Nanos start, std::mt19937& random) {
  std::vector<RawEvent> events;
  const auto stamp = [&] {
    constexpr Nanos slot = poll / events_per_thread_and_poll;
    return start + std::ssize(events) * slot + static_cast<Nanos>(random() % slot);
  };
  while (events.size() < events_per_thread_and_poll) {
    const std::array nested{static_cast<ActivityIndex>(random() % names),
                            static_cast<ActivityIndex>(random() % names)};
    events.push_back({stamp(), nested[0], EventType::begin});
    events.push_back({stamp(), nested[1], EventType::begin});
    events.push_back({stamp(), nested[1], EventType::end});
    events.push_back({stamp(), nested[0], EventType::end});
  }
  return events;
}

fs::path write_run(const fs::path& run, std::int64_t event_count) {
  create_run_folder(run);
  fs::path path = node_file_path(run, "0", "simulated");
  const UniqueFd file = create_node_file(path);
  const Inventory node = simulated_node();
  NodeEncoder encoder({.node = "simulated"}, node);
  for (int name = 0; name < names; ++name) encoder.define_activity({formatted("region{}", name)});
  for (int thread = 0; thread < threads; ++thread) encoder.define_lane({.thread = thread});

  // NOLINTNEXTLINE(bugprone-random-generator-seed): every run of the benchmark must read the same events.
  std::mt19937 random(1);
  const std::int64_t polls = event_count / (std::int64_t{threads} * events_per_thread_and_poll);
  for (std::int64_t step = 0; step <= polls; ++step) {
    for (ChannelIndex channel = 0; channel < node.channels.size(); ++channel) {
      const std::int64_t microjoules = node.meters[channel].parent.empty() ? 2'000'000 : 500'000;
      encoder.add_reading(channel, step * poll + channel * microsecond,
                          step * microjoules + static_cast<std::int64_t>(random() % 1000));
    }
    for (LaneIndex lane = 0; lane < threads && step < polls; ++lane) {
      encoder.add_events(lane, Clock::cpu_ticks, simulated_events(step * poll, random));
    }
    if (step == polls) encoder.mark_complete();
    if (step % 50 != 0 && step != polls) continue;
    encoder.add_clock_pair(Clock::cpu_ticks, step * poll, step * poll);
    if (!write_all(file.get(), encoder.take_bytes())) throw Error::in_file(path.string(), "cannot write it");
  }
  return path;
}

int run(const fs::path& scratch) {
  constexpr std::int64_t few = 4'800'000;
  constexpr std::int64_t many = 10 * few;
  const fs::path small = write_run(scratch / "small", few);
  const fs::path large = write_run(scratch / "large", many);

  Usage usage;
  const auto report = [&](const fs::path& node_file) {
    fs::remove(summary_path(node_file));
    usage = run_program({WATTLINE_COMMAND, "report", node_file.parent_path(), "--json"});
  };
  const auto decode = [&] {
    std::int64_t count = 0;
    read_node_file(large).timeline.events->replay(
        [&](std::span<const Event> events) { count += std::ssize(events); });
    if (count != many) throw Error("the run does not hold the events that were written");
  };
  const auto seconds = median_seconds({decode, [&] { report(small); }, [&] { report(large); }}, 5);

  Scorecard card("report, on simulated runs of 8 threads, 500 names and 14 meters, without a summary");
  card.figure("baseline: decoding and merging 48 million events", many / seconds[0] / 1e6, "M events/s");
  card.at_least("report on 4.8 million events", few / seconds[1] / 1e6, 10, "M events/s");
  card.at_least("report on 48 million events", many / seconds[2] / 1e6, 10, "M events/s");
  card.figure("report over the baseline", seconds[2] / seconds[0], "times");
  card.at_most("time for ten times the events", seconds[2] / seconds[1], 10, "times");
  card.figure("peak memory on 48 million events", usage.peak_rss_bytes / 1e6, "MB");
  card.figure("size of the run", static_cast<double>(fs::file_size(large)) / many, "bytes/event");
  return card.exit_status();
}

}  // namespace
}  // namespace wattline::benchmarks

int main() {
  return wattline::benchmarks::run_in_scratch_folder(wattline::benchmarks::run);
}
