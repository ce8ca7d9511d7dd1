#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "model/warning.hpp"

namespace wattline::formats {

/// What a trace's times count from.
enum class TraceClock {
  unix_time,
  profiler_start,
  boot,
  pytorch_base,  ///< A `baseTimeNanoseconds` that was lost with the end of the file.
  unstated,
};

/// A GPU as a trace knows it.
struct TraceDevice {
  std::string label;  ///< The traced process's own number for it, which need not be the node's.
  std::string name;
  std::string uuid;
  std::string pci_address;
};

/// A thread or a device stream.
struct Track {
  std::string process;  ///< Empty where the trace does not say.
  std::string thread;   ///< For a stream, the thread that launched the work, if the trace says.
  std::string stream;
  std::optional<std::string> device;  ///< A `TraceDevice::label`.
  std::optional<int> rank;
  bool nests = true;  ///< False where spans that overlap run side by side.
  bool serves_main_thread = false;
};

struct Span {
  /// In place of a name, for a launch whose call was not traced.
  static constexpr std::uint32_t unnamed = std::numeric_limits<std::uint32_t>::max();

  Interval when;
  std::uint32_t name = unnamed;  ///< Positions in `Trace::names` and `Trace::tracks`.
  std::uint32_t track = 0;
  std::uint64_t correlation = 0;  ///< Shared by a call and the device work that it launched; zero for none.
};

/// Another profiler's timeline, on its own clock and with its own names for devices.
struct Trace {
  std::string file;
  std::string tool;
  TraceClock clock = TraceClock::unstated;
  /// The same for the files of one run of a profiler, whose correlation ids refer to each other.
  std::string session;
  std::string host;
  std::vector<std::string> names;
  std::vector<Track> tracks;
  std::vector<TraceDevice> devices;  ///< Those that the process could see, as far as the file lists them.
  std::vector<Span> spans;           ///< Of identical spans, the outer comes first.
  std::optional<Interval> window;    ///< When the profiler was on, if the file says.
  bool complete = true;
  Warnings warnings;

  bool is_on_device(const Span& span) const { return tracks[span.track].device.has_value(); }
};

/// From the first start to the last end, the profiler's window included.
std::optional<Interval> extent_of(const Trace& trace);

/// Nothing beyond 140 years, where differences of times would overflow.
std::optional<Nanos> sum_of_times(Nanos one, Nanos other);

/// Adds `offset` to every time. Throws `Error` where they leave the range of times.
void shift_times(Trace& trace, Nanos offset);

}  // namespace wattline::formats
