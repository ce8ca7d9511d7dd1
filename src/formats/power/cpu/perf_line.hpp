#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/time.hpp"
#include "model/meter.hpp"

namespace wattline::formats {

/// What `perf stat` says of one event on one line: plain, with -x or with -j, in any locale.
struct PerfCount {
  std::optional<Nanos> time;  ///< With -I: the end of the interval.
  std::string place;       ///< "0" for S0, "0-die1" for S0-D1, "-cpu4" for CPU4; empty for the whole system.
  std::string_view event;  ///< "energy-pkg", or "duration_time".
  std::optional<MeterKind> kind;  ///< Unset for the duration.
  std::optional<double> value;    ///< Unset for "<not counted>" and the like.
  bool garbled = false;
  bool for_people = false;  ///< Neither -x nor -j.
};

/// Nothing for a line about anything but energy or `duration_time`.
std::optional<PerfCount> read_perf_count(std::string_view line);

/// The duration in "5.001965465 seconds time elapsed".
std::optional<Nanos> read_perf_elapsed(std::string_view line);

}  // namespace wattline::formats
