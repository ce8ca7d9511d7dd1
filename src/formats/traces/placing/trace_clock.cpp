#include "formats/traces/placing/trace_clock.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/formatted.hpp"
#include "formats/regions/overlap.hpp"
#include "formats/table/time_reader.hpp"
#include "formats/traces/placing/file_names.hpp"

namespace wattline::formats {
namespace {

/// PyTorch's base is the last multiple of this, a quarter of a mean year, before the run.
constexpr Nanos pytorch_base_step = 7'889'238 * second;

/// A value of --trace-zero or --trace-start.
struct Anchor {
  std::string file;  ///< Empty for all.
  Nanos time = 0;    ///< On the recording's axis.
  bool is_first_event = false;
  std::optional<Nanos> first_event;  ///< Among the traces that it is for.
};

Anchor anchor_of(std::string_view value, bool is_first_event, const ImportOptions& options,
                 const Recording& recording) {
  const auto equals = value.rfind('=');
  const std::string_view text = value.substr(equals + 1);
  const auto bad = [&](std::string_view cause, std::string_view remedy) {
    return Error(formatted("--trace-{} {} {}", is_first_event ? "start" : "zero", excerpt(value), cause),
                 remedy);
  };
  const auto date = parse_date(text, options.utc_offset);
  auto time = date ? date : exact_time(text, second);
  if (!time) time = parse_duration(text);
  if (!time) throw bad("is no time", time_forms);
  if (date && !recording.unix_offset)
    throw bad("is a date, but the readings have none", "give seconds on the log's own axis");
  if (recording.unix_offset && (date || *time >= earliest_unix_time)) {
    time = sum_of_times(*time, -*recording.unix_offset);
  } else if (recording.unix_offset.value_or(0) != 0) {
    time = sum_of_times(*time, recording.start.value_or(0));
  }
  if (!time || !sum_of_times(*time, 0)) throw bad("is more than 140 years from 1970", time_forms);
  return {std::string(equals == std::string_view::npos ? "" : value.substr(0, equals)), *time,
          is_first_event};
}

class ClockPlacer {
 public:
  ClockPlacer(std::span<Trace> traces, const ImportOptions& options, Recording& recording, Interval readings)
      : traces_(traces), recording_(recording), readings_(readings) {
    for (const auto& value : options.trace_zeros)
      anchors_.push_back(anchor_of(value, false, options, recording));
    for (const auto& value : options.trace_starts)
      anchors_.push_back(anchor_of(value, true, options, recording));
  }

  void place() {
    std::map<const Anchor*, const Trace*> first_users;
    for (const Trace& trace : traces_) {
      Anchor* anchor = anchor_for(trace);
      if (anchor == nullptr) continue;
      const Nanos start =
          std::ranges::min(trace.spans, {}, [](const Span& span) { return span.when.start; }).when.start;
      anchor->first_event = std::min(anchor->first_event.value_or(start), start);
      check_same_clock(*first_users.try_emplace(anchor, &trace).first->second, trace);
    }
    for (const Anchor& anchor : anchors_) {
      if (!anchor.first_event) {
        throw Error("a --trace-zero or --trace-start is for none of the traces",
                    "give one for all traces, or FILE=TIME with the start of a trace's file name");
      }
    }
    for (Trace& trace : traces_) {
      const Anchor* anchor = anchor_for(trace);
      if (anchor == nullptr) {
        place_unaided(trace);
      } else {
        shift_times(trace, anchor->time - (anchor->is_first_event ? *anchor->first_event : 0));
      }
    }
  }

 private:
  Anchor* anchor_for(const Trace& trace) {
    auto found = std::ranges::find_if(
        anchors_, [&](const Anchor& anchor) { return is_file_called(trace.file, anchor.file); });
    if (found == anchors_.end()) found = std::ranges::find(anchors_, "", &Anchor::file);
    return found == anchors_.end() ? nullptr : &*found;
  }

  static void check_same_clock(const Trace& one, const Trace& other) {
    if (one.clock == other.clock && (one.clock != TraceClock::profiler_start || one.session == other.session))
      return;
    throw Error::in_file(one.file + " and " + other.file, "their times count from different moments",
                         "place each with --trace-zero FILE=TIME");
  }

  void place_unaided(Trace& trace) {
    const Interval extent = extent_of(trace).value_or(Interval{});
    const auto offset = recording_.unix_offset;
    if (trace.clock == TraceClock::unix_time) {
      if (!offset) {
        throw Error::in_file(trace.file, "the trace has dates, but the readings have none",
                             "give the time of its first event on the log's axis with --trace-start SECONDS");
      }
      return shift_times(trace, -*offset);
    }
    if (trace.clock == TraceClock::pytorch_base && offset && extent.start >= 0) {
      const Nanos last_reading = sum_of_times(readings_.end, *offset).value_or(0);
      shift_times(trace, last_reading / pytorch_base_step * pytorch_base_step);
      shift_times(trace, -*offset);
      return warn(trace,
                  "its baseTimeNanoseconds was cut off, so the one that PyTorch used at the time of the "
                  "readings is assumed");
    }
    // A run is on the monotonic clock, which is the boot clock on a machine that has not been suspended.
    const bool is_run = offset.value_or(0) != 0;
    const bool lies_within = extent.start >= readings_.start - second && extent.end <= readings_.end + second;
    if (is_run && trace.clock != TraceClock::profiler_start && lies_within)
      return warn(trace,
                  "its times have no date, and are taken to be on the run's clock, which counts from boot");
    if (!offset && extent.end >= readings_.start && extent.start <= readings_.end)
      return warn(trace, "neither it nor the log has dates, so both are taken to count from the same moment");
    throw undated(trace);
  }

  static Error undated(const Trace& trace) {
    const bool is_boot = trace.clock == TraceClock::boot;
    const char* zero = is_boot ? "the node's boot" : "the profiler's start";
    if (!is_boot && trace.clock != TraceClock::profiler_start) zero = "a moment that it does not name";
    return Error::in_file(
        trace.file, formatted("its times count from {}, so they cannot be placed among the readings", zero),
        "give that moment with --trace-zero DATE, or that of its first event with --trace-start DATE");
  }

  void warn(const Trace& trace, std::string_view assumption) {
    recording_.warnings.push_back(
        {"assumed-clock",
         formatted("{}: {}; if that is wrong, give --trace-zero or --trace-start", trace.file, assumption)});
  }

  std::span<Trace> traces_;
  Recording& recording_;
  Interval readings_;
  std::vector<Anchor> anchors_;
};

}  // namespace

void place_on_axis(std::span<Trace> traces, const ImportOptions& options, Recording& recording) {
  const auto readings = span_of_readings(recording.inventory);
  if (!readings) return;
  if (!recording.timed) {
    throw Error::in_file(traces.front().file, "a trace cannot be placed on a log without times",
                         "give the time between its rows with --interval");
  }
  ClockPlacer(traces, options, recording, *readings).place();
  for (const Trace& trace : traces) {
    std::vector<Interval> spans;
    spans.reserve(trace.spans.size());
    for (const Span& span : trace.spans) spans.push_back(span.when);
    check_overlap(spans, {.file = trace.file, .is_trace = true}, recording);
  }
  const Trace& first = traces.front();
  if (!options.utc_offset && first.clock == TraceClock::unix_time)
    warn_if_zone_is_open(extent_of(first).value_or(Interval{}), recording);
}

}  // namespace wattline::formats
