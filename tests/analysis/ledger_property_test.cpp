#include <map>
#include <random>
#include <set>

#include "analysis/node_builder.hpp"

namespace wattline::test {
namespace {

constexpr double tolerance = 1e-6;

/// A node with a random tree of meters, and random threads and streams.
class RandomNode : public NodeBuilder {
 public:
  RandomNode(unsigned seed, bool with_faults) : random_(seed), with_faults_(with_faults) {
    for (int root = below(3); root >= 0; --root) add_meter("", 100 + uniform(900), 0);
    for (int count = 1 + below(8); count > 0; --count) add_lane();
  }

 private:
  int below(int limit) { return static_cast<int>(random_() % limit); }
  double uniform(double limit) { return limit * static_cast<double>(random_()) / 4294967296.0; }

  void add_meter(const std::string& parent, double watts, int depth) {
    const std::string id = "m" + std::to_string(recording.inventory.meters.size());
    const std::array kinds{MeterKind::package, MeterKind::gpu, MeterKind::apu, MeterKind::module};
    Meter& added = meter(id, kinds.at(below(4)), parent);
    if (with_faults_ && below(12) == 0) added.exclusion = "foreign";
    if (!with_faults_ || below(12) != 0) add_channel(id, watts);
    const int parts = depth < 3 ? below(4) : 0;
    for (int part = 0; part < parts; ++part)
      add_meter(id, uniform(watts / (with_faults_ ? 1 : 3 * parts)), depth + 1);
  }

  void add_channel(const std::string& id, double watts) {
    const bool is_counter = below(2) == 0;
    const double interval = 0.02 + uniform(0.3);
    std::vector<std::pair<double, double>> readings;
    double joules = 0;
    double time = with_faults_ ? uniform(1) : 0;
    while (readings.empty() || readings.back().first < 10) {
      const double power = watts * (0.5 + uniform(1));
      readings.emplace_back(time, is_counter ? std::fmod(joules, 5000) : power);
      const double step = with_faults_ && below(100) == 0 ? 4 : interval * (0.5 + uniform(1));
      time += step;
      joules = with_faults_ && below(200) == 0 ? 0 : joules + power * step;
    }
    channel(id, is_counter ? Quantity::energy : Quantity::power, readings).wrap_range = 5000;
  }

  void add_lane() {
    Lane added{.rank = below(3)};
    if (const auto& devices = recording.inventory.devices; with_faults_ && !devices.empty()) {
      const std::string device = devices[below(static_cast<int>(devices.size()))].id;
      if (below(3) == 0) added.device = device;
      if (below(3) == 0) added.visible_devices = {{device}};
      added.kernels_traced = below(3) == 0;
    }
    add_spans(lane(added), with_faults_ ? -1 : 0, with_faults_ ? 12 : 10, 0);
  }

  void add_spans(LaneIndex on, double from, double to, int depth) {
    for (int count = depth < 5 ? below(4) : 0; count > 0; --count) {
      const double start = from + uniform((to - from) / count);
      const double end = start + uniform((to - start) / count);
      const std::string name = "r" + std::to_string(below(6));
      const EventType link = recording.timeline.lanes[on].device ? EventType::launched_by : EventType::launch;
      events.push_back({from_seconds(start), on, static_cast<std::uint32_t>(below(5)), link});
      if (!with_faults_ || below(20) != 0) mark(on, EventType::begin, name, start);
      add_spans(on, start, end, depth + 1);
      if (!with_faults_ || below(20) != 0) mark(on, EventType::end, name, end);
      from = end;
    }
  }

  std::mt19937 random_;
  bool with_faults_;
};

void expect_balance(const Report& report) {
  double counted = 0;
  for (const MeterRow& row : report.meters) counted += row.counted ? *row.energy_j : 0;
  const double slack = tolerance * counted;
  EXPECT_THAT(report.energy_j, about(counted, slack));

  double exclusive = 0;
  std::map<std::string, double> exclusive_by_meter;
  for (const RegionRow& row : report.regions) {
    exclusive += row.exclusive_j;
    double split = 0;
    for (const auto& [id, joules] : row.by_meter) split += joules;
    EXPECT_NEAR(split, row.energy_j.value_or(0), slack);
    for (const auto& [id, joules] : row.exclusive_by_meter) exclusive_by_meter[id] += joules;
  }
  EXPECT_GE(*report.unattributed_j, 0);
  EXPECT_NEAR(exclusive + *report.unattributed_j, counted, slack);

  double by_rank = 0;
  for (const RankRow& row : report.ranks) by_rank += *row.energy_j;
  EXPECT_NEAR(by_rank, exclusive, slack);

  for (const MeterRow& row : report.meters) {
    // A part is counted only while its whole is read, so it is the wholes and the rests that must match
    // exactly.
    if (!row.unattributed_j || !(row.counted || row.kind == MeterKind::rest)) continue;
    EXPECT_NEAR(exclusive_by_meter[row.id] + *row.unattributed_j, *row.energy_j, slack) << row.id;
  }
}

TEST(Ledger, BalancesOverRandomTreesThreadsNestingAndFaults) {
  int with_regions = 0;
  for (unsigned seed = 0; seed < 400; ++seed) {
    SCOPED_TRACE(seed);
    RandomNode node(seed, seed % 4 != 0);
    node.method = seed % 5 == 0 ? Method::fit : (seed % 5 == 1 ? Method::automatic : Method::integrate);
    const Report report = node.report(seed % 3 == 0 ? Interval{2 * second, 7 * second} : all_time);
    if (!report.energy_j) continue;
    expect_balance(report);
    with_regions += report.regions.empty() ? 0 : 1;
  }
  EXPECT_GT(with_regions, 300);
}

struct Shares {
  std::map<std::string, double> inclusive;
  std::map<std::string, double> exclusive;
};

/// The rule applied literally: cut time at every event, and take each slice's energy from a window's total.
Shares slice_by_slice(const RandomNode& node) {
  Shares shares;
  Recording meters_only = node.recording;
  meters_only.timeline = {};
  std::vector<Event> events = node.events;
  std::ranges::stable_sort(events, {}, &Event::time);
  std::map<LaneIndex, std::vector<std::string>> open;
  for (std::size_t i = 0; i + 1 < events.size(); ++i) {
    const Event& event = events[i];
    if (event.type == EventType::begin)
      open[event.lane].push_back(node.recording.timeline.activities[event.subject].name);
    if (event.type == EventType::end) open[event.lane].pop_back();
    std::erase_if(open, [](const auto& entry) { return entry.second.empty(); });
    if (open.empty() || events[i + 1].time == event.time) continue;
    const double each =
        report_node(meters_only, {.window = {event.time, events[i + 1].time}}).energy_j.value() /
        static_cast<double>(open.size());
    for (const auto& [lane, names] : open) {
      shares.exclusive[names.back()] += each;
      for (const std::string& name : std::set(names.begin(), names.end())) shares.inclusive[name] += each;
    }
  }
  return shares;
}

TEST(Ledger, AgreesWithSharingOutEverySliceInTurn) {
  std::size_t compared = 0;
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    RandomNode node(seed, false);
    Shares expected = slice_by_slice(node);
    const Report report = node.report();
    for (const RegionRow& row : report.regions) {
      EXPECT_THAT(row.energy_j, about(expected.inclusive[row.name], tolerance)) << row.name;
      EXPECT_NEAR(row.exclusive_j, expected.exclusive[row.name], tolerance) << row.name;
    }
    compared += report.regions.size();
  }
  EXPECT_GT(compared, 40);
}

}  // namespace
}  // namespace wattline::test
