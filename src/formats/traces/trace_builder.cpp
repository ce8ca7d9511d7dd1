#include "formats/traces/trace_builder.hpp"

#include "base/error.hpp"
#include "base/formatted.hpp"
#include "formats/limits.hpp"

namespace wattline::formats {

std::uint32_t TraceBuilder::name(std::string_view text) {
  if (const auto known = names_.find(text); known != names_.end()) return known->second;
  check_room(names_.size(), "names");
  trace_.names.emplace_back(text);
  return names_.emplace(text, names_.size()).first->second;
}

std::uint32_t TraceBuilder::track(const Track& track) {
  track_key_.assign(1, track.nests ? 'n' : 's');
  for (const std::string* part : {&track.process, &track.thread, &track.stream})
    track_key_.append(*part).push_back('\0');
  if (track.rank) track_key_.append(std::to_string(*track.rank));
  if (track.device) track_key_.append("/").append(*track.device);
  if (const auto known = tracks_.find(track_key_); known != tracks_.end()) return known->second;
  check_room(tracks_.size(), "threads and streams");
  trace_.tracks.push_back(track);
  return tracks_.emplace(track_key_, tracks_.size()).first->second;
}

void TraceBuilder::check_room(std::size_t count, std::string_view what) const {
  if (count < limits::most_names) return;
  throw Error::in_file(trace_.file, formatted("it has more than {} different {}", limits::most_names, what),
                       "trace a shorter part of the run");
}

}  // namespace wattline::formats
