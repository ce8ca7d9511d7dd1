#include "formats/traces/placing/lanes.hpp"

#include <algorithm>
#include <map>
#include <queue>
#include <tuple>
#include <utility>

#include "model/kernel_names.hpp"

namespace wattline::formats {
namespace {

template <typename Item>
using SmallestFirst = std::priority_queue<Item, std::vector<Item>, std::greater<>>;

Activity activity_of(const std::string& name, bool on_device) {
  if (on_device) return {kernel_name_of(name), ActivityKind::kernel};
  const bool is_mpi = name.starts_with("MPI_") && name.size() > 4 && name[4] >= 'A' && name[4] <= 'Z';
  return {name, is_mpi ? ActivityKind::mpi : ActivityKind::region};
}

/// The positions of each track's spans, by rising start and with enclosing spans first.
std::vector<std::vector<std::size_t>> spans_by_track(const Trace& trace) {
  std::vector<std::vector<std::size_t>> tracks(trace.tracks.size());
  for (std::size_t span = 0; span < trace.spans.size(); ++span)
    tracks[trace.spans[span].track].push_back(span);
  for (auto& spans : tracks) {
    std::ranges::stable_sort(spans, {}, [&](std::size_t span) {
      return std::pair(trace.spans[span].when.start, -trace.spans[span].when.end);
    });
  }
  return tracks;
}

/// Writes the events of one lane on which spans nest. Rounded times make some overlap instead.
class NestingLane {
 public:
  NestingLane(LaneIndex lane, std::vector<Event>& events) : lane_(lane), events_(events) {}

  void begin(Interval when, ActivityIndex activity) {
    events_.push_back({when.start, lane_, activity, EventType::begin});
    stack_.push_back(++begun_);
    open_.emplace(when.end, -begun_, activity);
  }

  void close_until(Nanos time) {
    while (!open_.empty() && std::get<0>(open_.top()) <= time) {
      const auto [end, lateness, activity] = open_.top();
      open_.pop();
      is_tangled_ = is_tangled_ || stack_.back() != -lateness;
      stack_.pop_back();
      events_.push_back({end, lane_, activity, is_tangled_ ? EventType::end_alone : EventType::end});
      is_tangled_ = is_tangled_ && !open_.empty();
    }
  }

 private:
  LaneIndex lane_;
  std::vector<Event>& events_;
  SmallestFirst<std::tuple<Nanos, std::int64_t, ActivityIndex>> open_;
  std::vector<std::int64_t> stack_;
  std::int64_t begun_ = 0;
  bool is_tangled_ = false;
};

class Layout {
 public:
  Layout(std::span<const Trace> traces, std::vector<Launch> launches)
      : traces_(traces), launches_(std::move(launches)) {
    std::ranges::stable_sort(launches_, {}, &Launch::call);
    std::size_t spans = 0;
    for (const Trace& trace : traces) {
      launch_ids_.emplace_back(trace.spans.size());
      activities_.emplace_back(2 * trace.names.size(), Span::unnamed);
      spans += trace.spans.size();
      for (const Track& track : trace.tracks) {
        if (track.rank) ranks_[process_of(trace, track)] = *track.rank;
      }
    }
    for (std::uint32_t id = 0; const Launch& launch : launches_)
      launch_ids_[launch.work.trace][launch.work.span] = ++id;
    events_.reserve(2 * (spans + launches_.size()));
  }

  Timeline finish() && {
    std::vector<std::vector<std::vector<std::size_t>>> spans;
    spans.reserve(traces_.size());
    for (const Trace& trace : traces_) spans.push_back(spans_by_track(trace));
    // Main threads come first among their processes' lanes, and launches before kernels of the same instant.
    for (const int turn : {0, 1, 2}) {
      for (std::size_t trace = 0; trace < traces_.size(); ++trace) {
        for (std::size_t index = 0; index < spans[trace].size(); ++index) {
          const Track& track = traces_[trace].tracks[index];
          if (spans[trace][index].empty() || turn != (track.device ? 2 : (is_main(track) ? 0 : 1))) continue;
          track.nests ? add_nested(trace, track, spans[trace][index])
                      : add_side_by_side(trace, track, spans[trace][index]);
        }
      }
    }
    const bool has_kernels = std::ranges::any_of(timeline_.activities, [](const Activity& activity) {
      return activity.kind == ActivityKind::kernel &&
             category_of_kernel(activity.name) != KernelCategory::copy;
    });
    for (Lane& lane : timeline_.lanes) lane.kernels_traced = has_kernels && !lane.device;
    timeline_.events = events_in_memory(std::move(events_));
    return std::move(timeline_);
  }

 private:
  static bool is_main(const Track& track) { return !track.device && track.thread == track.process; }

  std::int64_t process_of(const Trace& trace, const Track& track) {
    return processes_.try_emplace({trace.session, track.process}, std::ssize(processes_) + 1).first->second;
  }

  LaneIndex add_lane(const Track& track, std::int64_t process) {
    const auto rank = ranks_.find(process);
    timeline_.lanes.push_back({.rank = rank == ranks_.end() ? std::nullopt : std::optional(rank->second),
                               .process = process,
                               .thread = is_main(track) ? process : -1 - std::ssize(timeline_.lanes),
                               .device = track.device,
                               .serves_main_thread = track.serves_main_thread && !is_main(track)});
    return static_cast<LaneIndex>(timeline_.lanes.size() - 1);
  }

  ActivityIndex activity_in(std::size_t trace, const Span& span) {
    const bool on_device = traces_[trace].is_on_device(span);
    ActivityIndex& known = activities_[trace][std::size_t{2} * span.name + (on_device ? 1 : 0)];
    if (known != Span::unnamed) return known;
    Activity activity = activity_of(traces_[trace].names[span.name], on_device);
    const auto [entry, is_new] = by_name_.try_emplace({activity.name, activity.kind}, by_name_.size());
    if (is_new) timeline_.activities.push_back(std::move(activity));
    return known = entry->second;
  }

  void add_nested(std::size_t trace, const Track& track, const std::vector<std::size_t>& spans) {
    const LaneIndex index = add_lane(track, process_of(traces_[trace], track));
    NestingLane lane(index, events_);
    for (const std::size_t position : spans) {
      const Span& span = traces_[trace].spans[position];
      lane.close_until(span.when.start);
      if (span.name != Span::unnamed) lane.begin(span.when, activity_in(trace, span));
      if (span.correlation == 0) continue;
      for (const Launch& launch :
           std::ranges::equal_range(launches_, SpanPlace{trace, position}, {}, &Launch::call)) {
        events_.push_back(
            {span.when.start, index, launch_ids_[launch.work.trace][launch.work.span], EventType::launch});
      }
    }
    lane.close_until(std::numeric_limits<Nanos>::max());
  }

  void add_side_by_side(std::size_t trace, const Track& track, const std::vector<std::size_t>& spans) {
    std::map<std::int64_t, SmallestFirst<std::pair<Nanos, LaneIndex>>> lanes_by_process;
    for (const std::size_t position : spans) {
      const Span& span = traces_[trace].spans[position];
      const std::uint32_t launch = launch_ids_[trace][position];
      const SpanPlace owner = launch == 0 ? SpanPlace{trace, position} : launches_[launch - 1].call;
      const Trace& owners = traces_[owner.trace];
      const std::int64_t process = process_of(owners, owners.tracks[owners.spans[owner.span].track]);
      auto& busy_until = lanes_by_process[process];
      const bool has_free = !busy_until.empty() && busy_until.top().first <= span.when.start;
      const LaneIndex lane = has_free ? busy_until.top().second : add_lane(track, process);
      if (has_free) busy_until.pop();
      busy_until.emplace(span.when.end, lane);
      const ActivityIndex activity = activity_in(trace, span);
      if (launch != 0) events_.push_back({span.when.start, lane, launch, EventType::launched_by});
      events_.push_back({span.when.start, lane, activity, EventType::begin});
      events_.push_back({span.when.end, lane, activity, EventType::end});
    }
  }

  std::span<const Trace> traces_;
  std::vector<Launch> launches_;                        ///< A launch's id is its position plus one.
  std::vector<std::vector<std::uint32_t>> launch_ids_;  ///< By trace and span; zero for none.
  std::vector<std::vector<ActivityIndex>> activities_;  ///< By trace: two for each name, on host and device.
  std::map<std::pair<std::string, ActivityKind>, ActivityIndex> by_name_;
  std::map<std::pair<std::string_view, std::string_view>, std::int64_t> processes_;
  std::map<std::int64_t, int> ranks_;
  std::vector<Event> events_;
  Timeline timeline_;
};

}  // namespace

Timeline lay_out_traces(std::span<const Trace> traces, std::vector<Launch> launches) {
  return Layout(traces, std::move(launches)).finish();
}

}  // namespace wattline::formats
