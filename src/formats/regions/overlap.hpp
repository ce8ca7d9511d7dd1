#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "formats/regions/region_rows.hpp"
#include "model/recording.hpp"

namespace wattline::formats {

/// Throws if no row meets the recording's readings, and suggests the `--utc-offset` under which they would.
/// Warns if some do not. `assumed_offset` is the one that the rows' dates were given, if they had no zone.
void check_overlap(std::span<const RegionRow> rows, std::optional<Nanos> assumed_offset,
                   std::string_view file, Recording& recording);

}  // namespace wattline::formats
