#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "model/recording.hpp"
#include "store/clock.hpp"

namespace wattline {

struct NodeMemory;

/// An event as a probe stamped it.
struct RawEvent {
  std::int64_t ticks = 0;
  std::uint32_t subject = 0;
  EventType type = EventType::begin;
};

/// Turns what a recorder learns into the bytes of a node file. It does no I/O, so a slow file system need
/// not hold up its caller, and it is not thread-safe.
class NodeEncoder {
 public:
  NodeEncoder(const Provenance& provenance, const Inventory& inventory);
  NodeEncoder(NodeEncoder&&) noexcept;
  NodeEncoder& operator=(NodeEncoder&&) noexcept;
  ~NodeEncoder();

  /// Replaces the inventory's meters of the same ids, for the whole recording.
  void revise_meters(const std::vector<Meter>& meters);

  /// Adds to the inventory, and replaces its meters of the same ids.
  void extend_inventory(const Inventory& more);

  void add_reading(ChannelIndex channel, Nanos time, std::int64_t raw);
  void add_failure(ChannelIndex channel, Nanos time, std::string_view reason);

  /// `clock` read `ticks` at monotonic `time`. Events need two pairs of their clock, and are most exact
  /// with one on each side, so add a pair before each `take_bytes`.
  void add_clock_pair(Clock clock, std::int64_t ticks, Nanos time);

  /// Each call makes a new index, counting from zero.
  ActivityIndex define_activity(const Activity& activity);
  LaneIndex define_lane(const Lane& lane);
  /// Replaces a lane's description, for the whole recording.
  void revise_lane(LaneIndex index, const Lane& lane);
  /// Tracing covers only this part of the recording.
  void mark_traced(std::optional<Nanos> from, std::optional<Nanos> until);
  /// A lane's events come in its own order. Lanes may be any amount apart in time.
  void add_events(LaneIndex lane, Clock clock, std::span<const RawEvent> events);
  void add_dropped_events(std::uint64_t count);

  void add_memory(const NodeMemory& news);

  void add_warning(const Warning& warning);
  /// A program starts or ends. With several, the node's span is from the first start to the last end, and
  /// its status is the first that is not zero.
  void mark_start(Nanos time);
  void mark_end(Nanos time, std::optional<int> exit_status);
  /// Nothing more will come. A file without this mark is incomplete.
  void mark_complete();

  /// Whole chunks for all that was added since the last call, to be appended to the file.
  std::string take_bytes();
  /// About how much is waiting for `take_bytes`.
  std::size_t pending_bytes() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace wattline
