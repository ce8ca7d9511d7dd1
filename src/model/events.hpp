#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"

namespace wattline {

enum class ActivityKind {
  region,
  kernel,  ///< Work on a device; copies too.
  mpi,
  rank_work,  ///< What a rank does outside its MPI calls and regions. It is never a row of a report.
};

/// Something that takes time and energy. Activities with one name and kind are one row of a report.
struct Activity {
  std::string name;
  ActivityKind kind = ActivityKind::region;
};

/// A thread or a device stream: a place where activities nest.
struct Lane {
  std::optional<int> rank;
  std::int64_t process = 0;  ///< Launch and range ids are unique within it.
  std::int64_t thread = 0;   ///< The thread or stream id.
  /// For a stream, the `Device::id` that it runs on. It takes that device's energy, ahead of any thread.
  std::optional<std::string> device;
  /// For a thread, the `Device::id`s that its process can see. Unset means all.
  std::optional<std::vector<std::string>> visible_devices;
  /// For a thread: its process's kernels are traced, so it takes no GPU energy by time overlap.
  bool kernels_traced = false;
  /// The thread that started MPI. It is at work between its calls too, in the `rank_work` activity.
  bool leads_rank = false;
  /// It launches work that the process's first thread waits for, as PyTorch's autograd threads do.
  bool serves_main_thread = false;
};

/// Positions in `Timeline::activities` and `Timeline::lanes`.
using ActivityIndex = std::uint32_t;
using LaneIndex = std::uint32_t;

/// The values are stored in run files.
enum class EventType : std::uint8_t {
  begin = 0,  ///< `subject` is the activity.
  end = 1,    ///< `subject` is the activity.
  /// The thread is gone. What it left open ends here, with a warning, but for ranges if `subject` is 1.
  lane_end = 2,
  launch = 3,       ///< The thread queues device work; `subject` is the launch id.
  launched_by = 4,  ///< The stream's next `begin` is the work of launch id `subject`, as others may be.
  end_alone = 5,    ///< As `end`, but what was begun inside the activity stays open.
  range_start = 6,  ///< The thread's next `begin` opens range id `subject`, which need not nest.
  range_stop = 7,   ///< Ends range id `subject`, whichever thread of the process opened it.
  /// The lane's next `begin` stands for `subject` more calls within a millisecond, whose times its own
  /// includes. Releases that know three bits of a type take it for a launch that starts nothing.
  more_calls = 11,
};

/// Whether the subject of such an event is an activity.
constexpr bool names_activity(EventType type) {
  return type == EventType::begin || type == EventType::end || type == EventType::end_alone;
}

struct Event {
  Nanos time = 0;
  LaneIndex lane = 0;
  std::uint32_t subject = 0;
  EventType type = EventType::begin;

  bool operator==(const Event&) const = default;
};

using EventSink = std::function<void(std::span<const Event>)>;

/// Events that can be read any number of times, so that an analysis never has to hold them.
class EventSource {
 public:
  virtual ~EventSource() = default;
  /// Hands over all events in batches. Time never falls, each lane keeps its own order, and every lane and
  /// activity index is valid.
  virtual void replay(const EventSink& sink) const = 0;
};

/// A source for events that are in memory. It sorts them by time, keeping the order of ties.
std::shared_ptr<const EventSource> events_in_memory(std::vector<Event> events);

struct Timeline {
  std::vector<Activity> activities;
  std::vector<Lane> lanes;
  std::shared_ptr<const EventSource> events;  ///< Null where there are none.
  /// Where tracing covered only a part of the recording. Outside it, nothing is known of what ran.
  std::optional<Nanos> traced_from;
  std::optional<Nanos> traced_until;
};

std::string_view name_of(ActivityKind kind);
/// A name from a later release is `region`.
ActivityKind activity_kind_named(std::string_view name);

}  // namespace wattline
