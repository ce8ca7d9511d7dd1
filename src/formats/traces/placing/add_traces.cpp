#include <algorithm>
#include <iterator>

#include "base/error.hpp"
#include "base/formatted.hpp"
#include "formats/import.hpp"
#include "formats/text/characters.hpp"
#include "formats/traces/placing/lanes.hpp"
#include "formats/traces/placing/sessions.hpp"
#include "formats/traces/placing/trace_clock.hpp"
#include "formats/traces/placing/trace_devices.hpp"
#include "model/kernel_names.hpp"

namespace wattline {
namespace formats {
namespace {

bool is_kernel(const Trace& trace, const Span& span) {
  return trace.is_on_device(span) && category_of_kernel(trace.names[span.name]) != KernelCategory::copy;
}

/// rocprofv3 lists its devices in a file of their own, and numbers them alike in every process of a node.
void fold_in_device_lists(std::vector<Trace>& traces) {
  const auto is_list = [](const Trace& trace) { return trace.spans.empty(); };
  if (const auto list = std::ranges::find_if(traces, is_list); list != traces.end()) {
    if (std::ranges::all_of(traces, is_list))
      throw Error::in_file(list->file, "lists devices, and has no timeline",
                           "give the kernel_trace.csv beside it");
    const auto has_address = [](const TraceDevice& device) { return !device.pci_address.empty(); };
    for (Trace& trace : traces) {
      if (!is_list(trace) && trace.tool == list->tool && std::ranges::none_of(trace.devices, has_address))
        trace.devices = list->devices;
    }
  }
  std::erase_if(traces, is_list);
}

/// Such as a file given twice, or two reports of nsys that both list the kernels.
bool repeats(const Trace& one, const Trace& other) {
  if (one.tracks.front().rank != other.tracks.front().rank) return false;
  auto sample = std::ranges::find_if(one.spans, [&](const Span& span) { return is_kernel(one, span); });
  if (sample == one.spans.end()) sample = one.spans.begin();
  if (sample->name == Span::unnamed) return false;
  const Track& own = one.tracks[sample->track];
  return std::ranges::any_of(other.spans, [&](const Span& span) {
    const Track& track = other.tracks[span.track];
    return span.when == sample->when && span.name != Span::unnamed && track.device == own.device &&
           other.names[span.name] == one.names[sample->name] &&
           (own.device || (track.process == own.process && track.thread == own.thread));
  });
}

void check_pairs(const std::vector<Trace>& traces, bool has_readings) {
  for (auto one = traces.begin(); one != traces.end(); ++one) {
    for (auto other = traces.begin(); other != one; ++other) {
      const std::string both = formatted("{} and {}", other->file, one->file);
      if (has_readings && !one->host.empty() && !other->host.empty() && one->host != other->host) {
        throw Error::in_file(
            both, formatted("they are of the nodes {} and {}", excerpt(other->host), excerpt(one->host)),
            "report each node's traces with its own log");
      }
      if (repeats(*one, *other))
        throw Error::in_file(both, "they hold the same events, which would count twice", "give one of them");
    }
  }
}

void warn_of_unlinked(const std::vector<Trace>& traces, const std::vector<Launch>& launches,
                      Warnings& warnings) {
  std::ptrdiff_t kernels = 0;
  bool has_regions = false;
  for (const Trace& trace : traces) {
    for (const Span& span : trace.spans) {
      kernels += is_kernel(trace, span) ? 1 : 0;
      has_regions = has_regions || (!trace.is_on_device(span) && span.name != Span::unnamed);
    }
  }
  const auto linked = std::ranges::count_if(launches, [&](const Launch& launch) {
    return is_kernel(traces[launch.work.trace], traces[launch.work.trace].spans[launch.work.span]);
  });
  if (!has_regions || linked == kernels) return;
  warnings.push_back(
      {"unlinked-kernels",
       formatted("the launches of {} of {} kernels are missing or ambiguous, so host regions lack "
                 "their energy; add the trace of API calls (cuda_api_trace, hip_api_trace) if there "
                 "is one",
                 kernels - linked, kernels)});
}

/// PyTorch's profiler is on for a few steps of a long run, and says when. The time outside is not idle.
void bound_traced_time(const std::vector<Trace>& traces, Recording& recording) {
  std::vector<Interval> extents;
  for (const Trace& trace : traces) {
    if (!trace.window) return;
    extents.push_back(extent_of(trace).value_or(Interval{}));
  }
  std::ranges::sort(extents, {}, &Interval::start);
  Nanos until = extents.front().end;
  Nanos between = 0;
  for (const Interval extent : extents) {
    between += std::max<Nanos>(extent.start - until, 0);
    until = std::max(until, extent.end);
  }
  recording.timeline.traced_from = extents.front().start;
  recording.timeline.traced_until = until;
  if (between > 0) {
    recording.warnings.push_back(
        {"untraced-time",
         formatted("the {} between the traces count as time in which nothing ran, which skews "
                   "fitted figures if the program went on; report the traces one by one",
                   format_duration(to_seconds(between)))});
  }
}

}  // namespace
}  // namespace formats

void add_traces(std::vector<formats::Trace> traces, const ImportOptions& options, Recording& recording) {
  using namespace formats;
  const bool has_readings = !recording.inventory.channels.empty();
  fold_in_device_lists(traces);
  check_pairs(traces, has_readings);
  for (Trace& trace : traces) {
    std::ranges::move(trace.warnings, std::back_inserter(recording.warnings));
    recording.complete = recording.complete && trace.complete;
  }
  place_on_axis(traces, options, recording);
  tie_trace_devices(traces, has_readings ? options : ImportOptions{}, recording);
  traces = joined_by_session(std::move(traces));
  std::vector<Launch> launches = find_launches(traces);
  if (has_readings) warn_of_unlinked(traces, launches, recording.warnings);
  if (!recording.timeline.activities.empty()) {
    recording.warnings.push_back(
        {"regions-replaced",
         formatted("the events of {} replace the regions that were recorded", traces.front().file)});
  }
  recording.timeline = lay_out_traces(traces, std::move(launches));
  if (has_readings) bound_traced_time(traces, recording);
}

Recording times_of(std::vector<formats::Trace> traces) {
  Recording recording;
  recording.provenance.properties["creator"] = traces.front().tool;
  recording.warnings.push_back(
      {"no-energy-metric",
       "a trace has no power readings, so it gives times only; add a power log of the same "
       "time, or give it with --regions beside a run"});
  add_traces(std::move(traces), {}, recording);
  return recording;
}

}  // namespace wattline
