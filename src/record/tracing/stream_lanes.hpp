#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "record/tracing/lane_table.hpp"

namespace wattline {

/// Work that a device has finished.
struct StreamSpan {
  Nanos start = 0;
  Nanos end = 0;
  ActivityIndex activity = 0;
  std::uint32_t launch = 0;
};

/// Lays one process's device work out in lanes. Spans come in any order, and those of a graph overlap even on
/// one stream, so a stream gets as many lanes as it takes for each to be in order.
class StreamLanes {
 public:
  /// A number for the `Device::id`.
  std::uint32_t number_device(const std::string& id);
  void add(std::uint32_t device, std::uint32_t stream, const StreamSpan& span) {
    streams_[{device, stream}].waiting.push_back(span);
  }
  /// Stores what was added, and gives the number of spans that found no lane.
  std::uint64_t store(const Lane& process, LaneTable& lanes, NodeEncoder& encoder);

 private:
  struct Track {
    LaneIndex lane = 0;
    Nanos busy_until = 0;
    std::vector<RawEvent> events;
  };
  struct Stream {
    std::vector<StreamSpan> waiting;
    std::vector<Track> tracks;
  };

  static Track* latest_free_track(Stream& stream, Nanos start);

  std::vector<std::string> devices_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, Stream> streams_;
};

}  // namespace wattline
