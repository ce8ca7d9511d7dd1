#include "formats/regions/region_rows.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <tuple>
#include <utility>

namespace wattline::formats {
namespace {

struct OpenRow {
  Interval when;
  ActivityIndex activity = 0;
  std::size_t begin_event = 0;
};

/// A lane with the rows that are open on it, outermost first.
struct OpenLane {
  LaneIndex index = 0;
  std::vector<OpenRow> stack;
};

/// The lanes of one rank and device.
using LaneGroup = std::vector<OpenLane>;

struct Enclosing {
  OpenLane* lane = nullptr;
  const OpenRow* row = nullptr;
};

/// The shortest open row that lasts until `end`, or the later one of equals.
Enclosing innermost_until(LaneGroup& group, Nanos end) {
  Enclosing best;
  for (auto& lane : group) {
    const auto found = std::find_if(lane.stack.rbegin(), lane.stack.rend(),
                                    [&](const OpenRow& open) { return open.when.end >= end; });
    if (found == lane.stack.rend()) continue;
    if (best.row == nullptr || found->when.length() <= best.row->when.length()) best = {&lane, &*found};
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
    const bool nests = parent.row != nullptr && &parent.lane->stack.back() == parent.row;
    const std::uint32_t link = nests ? 0 : link_from(parent.row != nullptr ? parent : launcher_of(row));
    OpenLane& lane = nests ? *parent.lane : free_lane(group, row);
    if (link != 0) events_.push_back({row.when.start, lane.index, link, EventType::launched_by});
    lane.stack.push_back({row.when, row.activity, events_.size()});
    events_.push_back({row.when.start, lane.index, row.activity, EventType::begin});
  }

  Timeline finish(std::vector<Activity> activities) {
    for (auto& [key, group] : groups_) close_until(group, std::numeric_limits<Nanos>::max());
    std::vector<Event> events;
    events.reserve(events_.size() + launches_.size());
    auto launch = launches_.begin();
    for (std::size_t index = 0; index < events_.size(); ++index) {
      events.push_back(events_[index]);
      for (; launch != launches_.end() && launch->first == index; ++launch) events.push_back(launch->second);
    }
    return {std::move(activities), std::move(lanes_), events_in_memory(std::move(events))};
  }

 private:
  void close_until(LaneGroup& group, Nanos time) {
    for (auto& [index, stack] : group) {
      for (; !stack.empty() && stack.back().when.end <= time; stack.pop_back()) {
        events_.push_back({stack.back().when.end, index, stack.back().activity, EventType::end});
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

  Enclosing launcher_of(const RegionRow& row) {
    if (!row.device) return {};
    LaneGroup& host = groups_[{row.rank, std::nullopt}];
    close_until(host, row.when.start);
    return innermost_until(host, row.when.start);
  }

  /// A new launch id, or zero for no launcher. The launch comes straight after the launcher begins, when no
  /// other row inside it is open that would share the credit.
  std::uint32_t link_from(const Enclosing& launcher) {
    if (launcher.row == nullptr) return 0;
    const auto id = static_cast<std::uint32_t>(launches_.size() + 1);
    launches_.emplace(launcher.row->begin_event,
                      Event{launcher.row->when.start, launcher.lane->index, id, EventType::launch});
    return id;
  }

  std::map<std::pair<std::optional<int>, std::optional<std::string>>, LaneGroup> groups_;
  std::vector<Lane> lanes_;
  std::vector<Event> events_;
  std::multimap<std::size_t, Event> launches_;  ///< By the event that they follow.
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
