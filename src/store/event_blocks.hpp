#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "model/events.hpp"
#include "store/chunk.hpp"
#include "store/node_encoder.hpp"

namespace wattline {

/// Appends one lane's events to the payload of an events chunk. `latest` is the lane's latest stamp so far:
/// an earlier one, as after a move between cores whose counters differ a little, is raised to it.
void put_event_block(std::string& payload, LaneIndex lane, std::span<const RawEvent> events,
                     std::int64_t& latest);

struct StoredEventIndex {
  std::vector<ChunkLocation> chunks;  ///< In file order. The clock of each is in `clocks`.
  std::map<Clock, ClockMap> clocks;
  std::size_t lane_count =
      0;  ///< Events of other lanes or activities, whose definition was lost, are skipped.
  std::size_t activity_count = 0;
};

/// Merges a file's blocks into one order of time, holding only the chunks that overlap the present.
std::shared_ptr<const EventSource> stored_events(std::shared_ptr<const ChunkFile> file,
                                                 StoredEventIndex index);

}  // namespace wattline
