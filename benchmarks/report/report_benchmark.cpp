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

constexpr Nanos poll = 10 * millisecond;
constexpr int events_per_poll = 3200;

struct Shape {
  int threads = 0;
  int names = 0;
  int sockets = 0;
  int gpus = 0;
};

Inventory simulated_node(const Shape& shape) {
  Inventory node;
  const auto add = [&](const std::string& id, MeterKind kind, const std::string& parent) {
    node.meters.push_back({.id = id, .kind = kind, .parent = parent});
    node.channels.push_back({.meter = id, .name = "simulated", .quantity = Quantity::energy, .scale = 1e-6});
  };
  for (int socket = 0; socket < shape.sockets; ++socket) {
    const std::string package = formatted("package{}", socket);
    add(package, MeterKind::package, "");
    add(package + "/core", MeterKind::core, package);
    add(formatted("dram{}", socket), MeterKind::dram, "");
  }
  for (int index = 0; index < shape.gpus; ++index) {
    const std::string gpu = formatted("gpu{}", index);
    node.devices.push_back({.id = gpu, .meter = gpu});
    add(gpu, MeterKind::gpu, "");
    add(gpu + "/memory", MeterKind::gpu_memory, gpu);
  }
  return node;
}

/// Pairs of nested regions at random instants, so that the threads interleave unpredictably.
std::vector<RawEvent> simulated_events(const Shape& shape, Nanos start, std::mt19937& random) {
  const int events_per_thread_and_poll = events_per_poll / shape.threads;
  std::vector<RawEvent> events;
  const auto stamp = [&] {
    const Nanos slot = poll / events_per_thread_and_poll;
    return start + std::ssize(events) * slot + static_cast<Nanos>(random() % slot);
  };
  while (std::ssize(events) < events_per_thread_and_poll) {
    const std::array nested{static_cast<ActivityIndex>(random() % shape.names),
                            static_cast<ActivityIndex>(random() % shape.names)};
    events.push_back({stamp(), nested[0], EventType::begin});
    events.push_back({stamp(), nested[1], EventType::begin});
    events.push_back({stamp(), nested[1], EventType::end});
    events.push_back({stamp(), nested[0], EventType::end});
  }
  return events;
}

fs::path write_run(const Shape& shape, const fs::path& run, std::int64_t event_count) {
  create_run_folder(run);
  fs::path path = node_file_path(run, "0", "simulated");
  const UniqueFd file = create_node_file(path);
  const Inventory node = simulated_node(shape);
  NodeEncoder encoder({.node = "simulated"}, node);
  for (int name = 0; name < shape.names; ++name) encoder.define_activity({formatted("region{}", name)});
  for (int thread = 0; thread < shape.threads; ++thread) encoder.define_lane({.thread = thread});

  // NOLINTNEXTLINE(bugprone-random-generator-seed): every run of the benchmark must read the same events.
  std::mt19937 random(1);
  const std::int64_t polls = event_count / events_per_poll;
  for (std::int64_t step = 0; step <= polls; ++step) {
    for (ChannelIndex channel = 0; channel < node.channels.size(); ++channel) {
      const std::int64_t microjoules = node.meters[channel].parent.empty() ? 2'000'000 : 500'000;
      encoder.add_reading(channel, step * poll + channel * microsecond,
                          step * microjoules + static_cast<std::int64_t>(random() % 50'000));
    }
    for (int lane = 0; lane < shape.threads && step < polls; ++lane) {
      encoder.add_events(lane, Clock::cpu_ticks, simulated_events(shape, step * poll, random));
    }
    if (step == polls) encoder.mark_complete();
    if (step % 50 != 0 && step != polls) continue;
    encoder.add_clock_pair(Clock::cpu_ticks, step * poll, step * poll);
    if (!write_all(file.get(), encoder.take_bytes())) throw Error::in_file(path.string(), "cannot write it");
  }
  return path;
}

/// The targets are for sharing energy out. Fitting it is more work, so its rate is only shown.
int measure(const Shape& shape, const fs::path& scratch) {
  constexpr std::int64_t few = 4'800'000;
  constexpr std::int64_t many = 10 * few;
  const fs::path small = write_run(shape, scratch / "small", few);
  const fs::path large = write_run(shape, scratch / "large", many);

  Usage usage;
  const auto report = [&](const fs::path& node_file, const char* method) {
    fs::remove(summary_path(node_file));
    usage = run_program({WATTLINE_COMMAND, "report", node_file.parent_path(), "--json", "--method", method});
  };
  const auto decode = [&] {
    std::int64_t count = 0;
    read_node_file(large).timeline.events->replay(
        [&](std::span<const Event> events) { count += std::ssize(events); });
    if (count != many) throw Error("the run does not hold the events that were written");
  };
  const auto seconds =
      median_seconds({decode, [&] { report(small, "integrate"); }, [&] { report(large, "integrate"); },
                      [&] { report(small, "auto"); }, [&] { report(large, "auto"); }},
                     3);

  Scorecard card(
      formatted("report, on simulated runs of {} threads, {} names and {} meters, without a summary",
                shape.threads, shape.names, simulated_node(shape).meters.size()));
  card.figure("baseline: decoding and merging 48 million events", many / seconds[0] / 1e6, "M events/s");
  card.at_least("integrating 4.8 million events", few / seconds[1] / 1e6, 10, "M events/s");
  card.at_least("integrating 48 million events", many / seconds[2] / 1e6, 10, "M events/s");
  card.figure("that over the baseline", seconds[2] / seconds[0], "times");
  card.at_most("time for ten times the events", seconds[2] / seconds[1], 10, "times");
  card.figure("fitting 4.8 million events", few / seconds[3] / 1e6, "M events/s");
  card.figure("fitting 48 million events", many / seconds[4] / 1e6, "M events/s");
  card.at_most("time for ten times the events", seconds[4] / seconds[3], 10, "times");
  card.figure("peak memory for that", usage.peak_rss_bytes / 1e6, "MB");
  card.figure("size of the run", static_cast<double>(fs::file_size(large)) / many, "bytes/event");
  return card.exit_status();
}

}  // namespace
}  // namespace wattline::benchmarks

int main() {
  using namespace wattline::benchmarks;
  return run_in_scratch_folder([](const auto& scratch) {
    const int small_node = measure({.threads = 2, .names = 8, .sockets = 1}, scratch / "a");
    return std::max(small_node,
                    measure({.threads = 8, .names = 500, .sockets = 2, .gpus = 4}, scratch / "b"));
  });
}
