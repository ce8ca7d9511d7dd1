#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "formats/otf2/archive/scan.hpp"
#include "model/events.hpp"

namespace wattline::formats::otf2 {

/// Where a lane's events come from.
struct LaneSource {
  const Location* location = nullptr;
  OTF2_LocationGroupRef process = 0;
  std::optional<std::vector<PackedEvents>> cached;
  bool damaged = false;  ///< Known from the first read.
};

/// The activity of each region reference that occurs, on a thread and on a stream.
struct ActivityTable {
  std::vector<ActivityIndex> on_thread;
  std::vector<ActivityIndex> on_stream;
};

/// Merges the lanes' events by time on every replay, from the cache or else from the archive.
std::shared_ptr<const EventSource> archive_events(std::shared_ptr<const Definitions> definitions,
                                                  std::vector<LaneSource> lanes, ActivityTable activities);

}  // namespace wattline::formats::otf2
