#include "record/tracing/stream_lanes.hpp"

#include <algorithm>

namespace wattline {
namespace {

/// Far more kernels than any GPU runs at once.
constexpr std::size_t most_tracks = 1024;

}  // namespace

std::uint32_t StreamLanes::number_device(const std::string& id) {
  if (std::ranges::count(devices_, id) == 0) devices_.push_back(id);
  return static_cast<std::uint32_t>(std::ranges::find(devices_, id) - devices_.begin());
}

StreamLanes::Track* StreamLanes::latest_free_track(Stream& stream, Nanos start) {
  Track* best = nullptr;
  for (Track& track : stream.tracks) {
    if (track.busy_until <= start && (best == nullptr || track.busy_until > best->busy_until)) best = &track;
  }
  return best;
}

std::uint64_t StreamLanes::store(const Lane& process, LaneTable& lanes, NodeEncoder& encoder) {
  std::uint64_t without_lane = 0;
  for (auto& [key, stream] : streams_) {
    if (stream.waiting.empty()) continue;
    if (!std::ranges::is_sorted(stream.waiting, {}, &StreamSpan::start))
      std::ranges::sort(stream.waiting, {}, &StreamSpan::start);
    for (const StreamSpan& span : stream.waiting) {
      Track* track = latest_free_track(stream, span.start);
      if (track == nullptr && stream.tracks.size() == most_tracks) {
        ++without_lane;
        continue;
      }
      if (track == nullptr) {
        track = &stream.tracks.emplace_back(Track{lanes.add({.rank = process.rank,
                                                             .process = process.process,
                                                             .thread = key.second,
                                                             .device = devices_[key.first]})});
      }
      if (span.launch != 0) track->events.push_back({span.start, span.launch, EventType::launched_by});
      track->events.push_back({span.start, span.activity, EventType::begin});
      track->events.push_back({span.end, span.activity, EventType::end});
      track->busy_until = span.end;
    }
    stream.waiting.clear();
    for (Track& track : stream.tracks) {
      encoder.add_events(track.lane, Clock::monotonic, track.events);
      track.events.clear();
    }
  }
  return without_lane;
}

}  // namespace wattline
