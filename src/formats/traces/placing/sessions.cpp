#include "formats/traces/placing/sessions.hpp"

#include <map>
#include <utility>

#include "formats/traces/trace_builder.hpp"

namespace wattline::formats {
namespace {

Trace joined(const std::vector<Trace>& parts) {
  TraceBuilder builder(parts.front().file);
  for (const Trace& part : parts) {
    std::vector<std::uint32_t> names;
    names.reserve(part.names.size());
    for (const std::string& name : part.names) names.push_back(builder.name(name));
    std::vector<std::uint32_t> tracks;
    tracks.reserve(part.tracks.size());
    for (Track track : part.tracks) {
      // Threads that name no process may be of different ones.
      if (!track.device && track.process.empty()) track.process = part.file;
      tracks.push_back(builder.track(track));
    }
    for (Span span : part.spans) {
      if (span.name != Span::unnamed) span.name = names[span.name];
      span.track = tracks[span.track];
      builder.trace().spans.push_back(span);
    }
  }
  builder.trace().tool = parts.front().tool;
  builder.trace().session = parts.front().session;
  return std::move(builder.trace());
}

}  // namespace

std::vector<Trace> joined_by_session(std::vector<Trace> traces) {
  std::map<std::string, std::vector<Trace>> sessions;
  for (Trace& trace : traces) sessions[trace.session].push_back(std::move(trace));
  traces.clear();
  for (auto& [session, parts] : sessions)
    traces.push_back(parts.size() == 1 ? std::move(parts.front()) : joined(parts));
  return traces;
}

}  // namespace wattline::formats
