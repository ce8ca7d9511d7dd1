#include "formats/traces/placing/launches.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

namespace wattline::formats {
namespace {

constexpr Nanos most_skew = 10 * millisecond;
/// Each process counts its ids from one, so an id occurs once for each at most.
constexpr std::size_t most_processes = 256;

struct Call {
  std::uint64_t correlation = 0;
  SpanPlace place;
};

const Span& span_at(std::span<const Trace> traces, SpanPlace place) {
  return traces[place.trace].spans[place.span];
}

const Track& track_at(std::span<const Trace> traces, SpanPlace place) {
  return traces[place.trace].tracks[span_at(traces, place).track];
}

bool may_be_same(const std::string& one, const std::string& other) {
  return one.empty() || other.empty() || one == other;
}

/// Of a runtime call and the driver call inside it, which share their id, the inner one.
std::optional<SpanPlace> launcher_among(std::span<const Call> calls, const Track& stream,
                                        std::span<const Trace> traces) {
  if (calls.size() > most_processes) return std::nullopt;
  std::optional<SpanPlace> found;
  for (const Call& call : calls) {
    const Track& thread = track_at(traces, call.place);
    if (!may_be_same(thread.process, stream.process) || !may_be_same(thread.thread, stream.thread)) continue;
    if (found && thread.process != track_at(traces, *found).process) return std::nullopt;
    if (!found || span_at(traces, call.place).when.start >= span_at(traces, *found).when.start)
      found = call.place;
  }
  return found;
}

std::map<std::string, std::vector<Call>> calls_by_session(std::span<const Trace> traces) {
  std::map<std::string, std::vector<Call>> sessions;
  for (std::size_t index = 0; index < traces.size(); ++index) {
    const Trace& trace = traces[index];
    auto& calls = sessions[trace.session];
    for (std::size_t span = 0; span < trace.spans.size(); ++span) {
      if (trace.spans[span].correlation != 0 && !trace.is_on_device(trace.spans[span]))
        calls.push_back({trace.spans[span].correlation, {index, span}});
    }
  }
  for (auto& [session, calls] : sessions) std::ranges::stable_sort(calls, {}, &Call::correlation);
  return sessions;
}

Nanos skew_of(const Launch& launch, std::span<const Trace> traces) {
  return span_at(traces, launch.call).when.start - span_at(traces, launch.work).when.start;
}

void remove_skew(std::span<Trace> traces, const std::vector<Launch>& launches) {
  std::vector<std::map<std::string, Nanos>> skews(traces.size());
  for (const Launch& launch : launches) {
    const Nanos skew = skew_of(launch, traces);
    if (skew <= 0 || skew > most_skew) continue;
    Nanos& most = skews[launch.work.trace][*track_at(traces, launch.work).device];
    most = std::max(most, skew);
  }
  for (std::size_t index = 0; index < traces.size(); ++index) {
    if (skews[index].empty()) continue;
    for (Span& span : traces[index].spans) {
      const auto& device = traces[index].tracks[span.track].device;
      const Nanos skew = device ? skews[index][*device] : 0;
      span.when = {span.when.start + skew, span.when.end + skew};
    }
  }
}

}  // namespace

std::vector<Launch> find_launches(std::span<Trace> traces) {
  const auto sessions = calls_by_session(traces);
  std::vector<Launch> launches;
  for (std::size_t index = 0; index < traces.size(); ++index) {
    const Trace& trace = traces[index];
    const auto& calls = sessions.at(trace.session);
    for (std::size_t span = 0; span < trace.spans.size(); ++span) {
      const Span& work = trace.spans[span];
      if (work.correlation == 0 || !trace.is_on_device(work)) continue;
      const auto same_id = std::ranges::equal_range(calls, work.correlation, {}, &Call::correlation);
      if (const auto call = launcher_among(same_id, trace.tracks[work.track], traces))
        launches.push_back({*call, {index, span}});
    }
  }
  remove_skew(traces, launches);
  std::erase_if(launches, [&](const Launch& launch) { return skew_of(launch, traces) > 0; });
  return launches;
}

}  // namespace wattline::formats
