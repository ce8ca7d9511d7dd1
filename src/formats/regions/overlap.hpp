#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "model/recording.hpp"

namespace wattline::formats {

struct SpansOrigin {
  std::string_view file;
  std::optional<Nanos> assumed_offset;  ///< The one that its dates were given, if they had no zone.
  bool is_trace = false;
};

std::optional<Interval> span_of_readings(const Inventory& inventory);

/// Throws if no span meets the recording's readings, and suggests the `--utc-offset` under which they would.
/// Warns if some do not.
void check_overlap(std::span<const Interval> spans, const SpansOrigin& origin, Recording& recording);

/// Warns if the log's dates name no zone, and it is so long that `dated` would lie within it in another zone
/// too.
void warn_if_zone_is_open(Interval dated, Recording& recording);

}  // namespace wattline::formats
