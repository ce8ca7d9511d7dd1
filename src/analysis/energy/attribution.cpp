#include "analysis/energy/attribution.hpp"

#include <algorithm>
#include <memory>
#include <numeric>
#include <string_view>
#include <utility>

#include "analysis/energy/competition.hpp"
#include "analysis/energy/launch_contexts.hpp"

namespace wattline {
namespace {

/// A pool, and where its leaves stand in a row of joules. Rows go pool by pool, so each is one short loop.
struct PoolColumns {
  Pool* pool = nullptr;
  std::size_t first = 0;
};

struct LaneState {
  const Claim* claim = nullptr;
  std::vector<PoolColumns> pools;
  RankTotals* rank = nullptr;
  CallStack stack;
  std::vector<double> shares_at_begin;  ///< A row for each open frame.
  LaunchSite next_launched_from;
  int open_mpi_calls = 0;
};

std::vector<ActivityIndex> first_of_each_name(const std::vector<Activity>& activities) {
  std::map<std::pair<std::string_view, ActivityKind>, ActivityIndex> firsts;
  std::vector<ActivityIndex> result;
  result.reserve(activities.size());
  for (const Activity& activity : activities) {
    result.push_back(firsts.try_emplace({activity.name, activity.kind}, result.size()).first->second);
  }
  return result;
}

/// The part of a call that some sensor missed. A counter's gap matters only where it blurs an edge.
Nanos unseen_time(const Claim& claim, Interval call) {
  Nanos unseen = call.length() - claim.all_covered.overlap_with(call);
  for (const Nanos edge : {call.start, call.end}) {
    if (const Interval* gap = claim.bridged_gaps.around(edge)) unseen += overlap(*gap, call);
  }
  return std::min(unseen, call.length());
}

class Sweep {
 public:
  Sweep(const Recording& recording, const NodeMeters& node, Interval window)
      : timeline_(recording.timeline),
        window_(window),
        competition_(plan_competition(recording, node)),
        first_of_name_(first_of_each_name(timeline_.activities)),
        lanes_(timeline_.lanes.size()),
        width_(node.leaves.size()),
        own_(timeline_.activities.size() * width_),
        inclusive_only_(own_.size()),
        exclusive_only_(own_.size()),
        call_joules_(width_) {
    result_.activities.resize(timeline_.activities.size());
    for (const std::vector<std::size_t>& leaves : competition_.pools) {
      std::vector<const EnergyCurve*> curves(leaves.size());
      std::ranges::transform(leaves, curves.begin(),
                             [&](std::size_t leaf) { return &node.leaves[leaf].curve; });
      pools_.emplace_back(curves);
      first_columns_.push_back(leaf_of_column_.size());
      leaf_of_column_.insert(leaf_of_column_.end(), leaves.begin(), leaves.end());
    }
  }

  void take(const Event& event) {
    now_ = std::clamp(event.time, now_, all_time.end);
    LaneState& lane = lanes_[event.lane] ? *lanes_[event.lane] : start_lane(event.lane);
    if (event.type == EventType::begin) {
      begin(lane, first_of_name_[event.subject]);
    } else if (event.type == EventType::end) {
      end(lane, first_of_name_[event.subject]);
    } else if (event.type == EventType::launch) {
      launches_.note_launch(timeline_.lanes[event.lane].process, event.subject, event.lane, lane.stack);
    } else if (event.type == EventType::launched_by) {
      lane.next_launched_from = launches_.take(timeline_.lanes[event.lane].process, event.subject);
    } else {
      end_lane(event.lane);
    }
  }

  /// What is still open ends at `end`, or at the last event if that is later.
  Attribution finish(Nanos end) && {
    now_ = std::max(now_, end);
    for (LaneIndex lane = 0; lane < lanes_.size(); ++lane) end_lane(lane);
    result_.unattributed_j.resize(width_);
    for (std::size_t pool = 0; pool < pools_.size(); ++pool) {
      pools_[pool].advance_to(all_time.end);
      pools_[pool].for_each_share(no_taker, [&](std::size_t leaf, double joules) {
        result_.unattributed_j[competition_.pools[pool][leaf]] = joules;
      });
    }
    result_.inclusive_j = own_joules_plus(inclusive_only_);
    result_.exclusive_j = own_joules_plus(exclusive_only_);
    return std::move(result_);
  }

 private:
  LaneState& start_lane(LaneIndex index) {
    LaneState& lane = *(lanes_[index] = std::make_unique<LaneState>());
    lane.claim = &competition_.claims[competition_.claim_of_lane[index]];
    for (const std::size_t pool : lane.claim->pools)
      lane.pools.push_back({&pools_[pool], first_columns_[pool]});
    if (const auto rank = timeline_.lanes[index].rank) lane.rank = &result_.ranks[*rank];
    return lane;
  }

  void end_lane(LaneIndex index) {
    while (lanes_[index] && !lanes_[index]->stack.empty()) close_unmatched(*lanes_[index]);
    lanes_[index].reset();
  }

  void begin(LaneState& lane, ActivityIndex activity) {
    const std::size_t row = lane.stack.depth() * width_;
    if (lane.shares_at_begin.size() < row + width_) lane.shares_at_begin.resize(2 * (row + width_));
    for (const auto& [pool, first] : lane.pools) {
      pool->advance_to(now_);
      if (lane.stack.empty()) pool->change_competitors(lane.claim->taker, +1);
      double* shares = &lane.shares_at_begin[row + first];
      pool->for_each_share(lane.claim->taker,
                           [=](std::size_t leaf, double joules) { shares[leaf] = joules; });
    }
    lane.stack.push(now_, activity, std::exchange(lane.next_launched_from, {}));
    if (lane.rank != nullptr && timeline_.activities[activity].kind == ActivityKind::mpi)
      ++lane.open_mpi_calls;
  }

  void end(LaneState& lane, ActivityIndex activity) {
    if (lane.stack.empty() || lane.stack.top().activity != activity) {
      if (!lane.stack.is_open(activity)) {
        if (now_ >= window_.start && now_ <= window_.end) ++result_.activities[activity].unmatched_ends;
        return;
      }
      // Left open, a forgotten inner region would take the energy of all that follows.
      while (lane.stack.top().activity != activity) close_unmatched(lane);
    }
    close(lane);
  }

  void close_unmatched(LaneState& lane) {
    ActivityTotals& totals = result_.activities[lane.stack.top().activity];
    if (in_window(lane.stack.top().start)) ++totals.unmatched_begins;
    close(lane);
  }

  bool in_window(Nanos start) const {
    return start < window_.end && (now_ > window_.start || start >= window_.start);
  }

  void close(LaneState& lane) {
    const Frame frame = lane.stack.pop();
    credit_energy(lane, frame);
    const bool is_mpi =
        lane.open_mpi_calls > 0 && timeline_.activities[frame.activity].kind == ActivityKind::mpi;
    if (is_mpi) --lane.open_mpi_calls;
    if (!in_window(frame.start)) return;

    const Interval call{std::max(frame.start, window_.start), std::min(now_, window_.end)};
    ActivityTotals& totals = result_.activities[frame.activity];
    ++totals.calls;
    if (!frame.recursive) add_time(totals, *lane.claim, call);
    if (frame.launched_from.context != 0 && totals.has_energy) credit_launchers(lane, frame);
    if (lane.rank != nullptr) credit_rank(lane, call, is_mpi && lane.open_mpi_calls == 0);
  }

  /// Gives a closed frame its energy, and takes that from the exclusive energy of its caller.
  void credit_energy(LaneState& lane, const Frame& frame) {
    const double* at_begin = lane.shares_at_begin.data() + lane.stack.depth() * width_;
    double* joules = call_joules_.data();
    for (const PoolColumns& columns : lane.pools) {
      const std::size_t first = columns.first;
      columns.pool->advance_to(now_);
      columns.pool->for_each_share(lane.claim->taker, [=](std::size_t leaf, double share) {
        joules[first + leaf] = share - at_begin[first + leaf];
      });
      if (lane.stack.empty()) columns.pool->change_competitors(lane.claim->taker, -1);
    }
    add_call_joules(lane, frame.recursive ? exclusive_only_ : own_, frame.activity, +1);
    if (!lane.stack.empty()) add_call_joules(lane, exclusive_only_, lane.stack.top().activity, -1);
  }

  void credit_launchers(const LaneState& lane, const Frame& frame) {
    const LaneState* thread = lanes_[frame.launched_from.lane].get();
    launches_.for_each_activity(frame.launched_from.context, [&](ActivityIndex launcher) {
      if (launcher == frame.activity) return;
      result_.activities[launcher].has_energy = true;
      add_call_joules(lane, inclusive_only_, launcher, +1);
      if (thread == nullptr || !thread->stack.is_open(launcher))
        result_.activities[launcher].after_close_j += call_total(lane);
    });
  }

  double call_total(const LaneState& lane) const {
    double joules = 0;
    for (const auto& [pool, first] : lane.pools) {
      const auto columns = std::span(call_joules_).subspan(first, pool->width());
      joules = std::accumulate(columns.begin(), columns.end(), joules);
    }
    return joules;
  }

  void credit_rank(const LaneState& lane, Interval call, bool is_outermost_mpi_call) {
    if (!lane.stack.empty() && !is_outermost_mpi_call) return;
    const double joules = call_total(lane);
    if (lane.stack.empty()) lane.rank->energy_j += joules;
    if (!is_outermost_mpi_call) return;
    lane.rank->mpi_time_s += to_seconds(call.length());
    lane.rank->mpi_energy_j += joules;
  }

  void add_call_joules(const LaneState& lane, std::vector<double>& rows, ActivityIndex activity,
                       double sign) {
    double* __restrict row = rows.data() + activity * width_;
    const double* __restrict joules = call_joules_.data();
    for (const auto& [pool, first] : lane.pools) {
      for (std::size_t column = first, end = first + pool->width(); column < end; ++column) {
        row[column] += sign * joules[column];
      }
    }
  }

  static void add_time(ActivityTotals& totals, const Claim& claim, Interval call) {
    const auto length = static_cast<double>(call.length());
    totals.time_ns += length;
    // Measured periods carry jitter, which must not condemn a call that lasts just one.
    if (call.length() < claim.resolution - claim.resolution / 50) totals.short_time_ns += length;
    if (call.start >= claim.flawless.start && call.end <= claim.flawless.end && !claim.pools.empty()) {
      totals.has_energy = true;
    } else if (!claim.pools.empty()) {
      totals.unseen_time_ns += static_cast<double>(unseen_time(claim, call));
      totals.has_energy = totals.has_energy || claim.any_covered.overlap_with(
                                                   {call.start, std::max(call.end, call.start + 1)}) > 0;
    }
  }

  /// By activity, then by leaf.
  std::vector<std::vector<double>> own_joules_plus(const std::vector<double>& rows) const {
    std::vector<std::vector<double>> table(timeline_.activities.size(), std::vector<double>(width_));
    for (std::size_t cell = 0; cell < rows.size(); ++cell)
      table[cell / width_][leaf_of_column_[cell % width_]] = own_[cell] + rows[cell];
    return table;
  }

  const Timeline& timeline_;
  Interval window_;
  Competition competition_;
  std::vector<ActivityIndex> first_of_name_;
  std::vector<Pool> pools_;
  std::vector<std::size_t> first_columns_;
  std::vector<std::size_t> leaf_of_column_;
  std::vector<std::unique_ptr<LaneState>> lanes_;  ///< Null before a lane's first event and after its end.
  LaunchContexts launches_;
  std::size_t width_;
  // A row for each activity. Most calls count as both inclusive and exclusive, and so are added just once.
  std::vector<double> own_;
  std::vector<double> inclusive_only_;  ///< The work that it launched.
  std::vector<double> exclusive_only_;  ///< Its recursive calls, less its callees.
  std::vector<double> call_joules_;     ///< Of the frame that closed last.
  Nanos now_ = all_time.start;
  Attribution result_;
};

}  // namespace

Attribution attribute_energy(const Recording& recording, const NodeMeters& node, Interval window) {
  Sweep sweep(recording, node, window);
  if (recording.timeline.events) {
    recording.timeline.events->replay([&](std::span<const Event> events) {
      for (const Event& event : events) sweep.take(event);
    });
  }
  return std::move(sweep).finish(
      recording.end.value_or(node.span().value_or(Interval{all_time.start, all_time.start}).end));
}

}  // namespace wattline
