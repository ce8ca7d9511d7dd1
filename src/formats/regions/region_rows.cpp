#include "formats/regions/region_rows.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <tuple>
#include <utility>

namespace wattline::formats {
namespace {

/// A lane with the rows that are open on it, outermost first.
struct OpenLane {
  LaneIndex index = 0;
  std::vector<const RegionRow*> stack;
};

/// The lanes of one rank and device.
using LaneGroup = std::vector<OpenLane>;

struct Enclosing {
  OpenLane* lane = nullptr;
  const RegionRow* row = nullptr;
};

/// The shortest open row that lasts until `end`, or the later one of equals.
Enclosing innermost_until(LaneGroup& group, Nanos end) {
  Enclosing best;
  for (auto& lane : group) {
    const auto found = std::find_if(lane.stack.rbegin(), lane.stack.rend(),
                                    [&](const RegionRow* open) { return open->when.end >= end; });
    if (found == lane.stack.rend()) continue;
    if (best.row == nullptr || (*found)->when.length() <= best.row->when.length()) best = {&lane, *found};
  }
  return best;
}

class Sweep {
 public:
  /// Rows must come by rising start, enclosing rows first.
  void add(const RegionRow& row) {
    LaneGroup& group = groups_[{row.rank, row.device}];
    close_until(group, row.when.start);
    const Enclosing parent = innermost_until(group, row.when.end);
    const bool nests = parent.row != nullptr && parent.lane->stack.back() == parent.row;
    OpenLane& lane = nests ? *parent.lane : free_lane(group, row);
    if (!nests && row.device) link_to_host(row, lane.index);
    events_.push_back({row.when.start, lane.index, row.activity, EventType::begin});
    lane.stack.push_back(&row);
  }

  Timeline finish(std::vector<Activity> activities) {
    for (auto& [key, group] : groups_) close_until(group, std::numeric_limits<Nanos>::max());
    return {std::move(activities), std::move(lanes_), events_in_memory(std::move(events_))};
  }

 private:
  void close_until(LaneGroup& group, Nanos time) {
    for (auto& [index, stack] : group) {
      for (; !stack.empty() && stack.back()->when.end <= time; stack.pop_back()) {
        events_.push_back({stack.back()->when.end, index, stack.back()->activity, EventType::end});
      }
    }
  }

  OpenLane& free_lane(LaneGroup& group, const RegionRow& row) {
    const auto found = std::ranges::find_if(group, [](const OpenLane& lane) { return lane.stack.empty(); });
    if (found != group.end()) return *found;
    const auto index = static_cast<LaneIndex>(lanes_.size());
    lanes_.push_back(
        {.rank = row.rank, .process = row.rank.value_or(-1), .thread = index, .device = row.device});
    return group.emplace_back(OpenLane{index, {}});
  }

  void link_to_host(const RegionRow& row, LaneIndex stream) {
    LaneGroup& host = groups_[{row.rank, std::nullopt}];
    close_until(host, row.when.start);
    const Enclosing launcher = innermost_until(host, row.when.start);
    if (launcher.row == nullptr) return;
    ++last_launch_;
    events_.push_back({row.when.start, launcher.lane->index, last_launch_, EventType::launch});
    events_.push_back({row.when.start, stream, last_launch_, EventType::launched_by});
  }

  std::map<std::pair<std::optional<int>, std::optional<std::string>>, LaneGroup> groups_;
  std::vector<Lane> lanes_;
  std::vector<Event> events_;
  std::uint32_t last_launch_ = 0;
};

}  // namespace

Timeline lay_out_rows(std::vector<Activity> activities, std::vector<RegionRow> rows) {
  std::ranges::stable_sort(rows, {}, [](const RegionRow& row) {
    return std::tuple(row.when.start, row.device.has_value(), -row.when.end);
  });
  Sweep sweep;
  for (const auto& row : rows) sweep.add(row);
  return sweep.finish(std::move(activities));
}

}  // namespace wattline::formats
