#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/events.hpp"

namespace wattline::formats {

/// One span of a table that lists spans in any order.
struct RegionRow {
  ActivityIndex activity = 0;
  Interval when;
  std::optional<int> rank;
  std::optional<std::string> device;  ///< A `Device::id`.
};

/// Puts rows on lanes. Within one rank and device, a row nests in the innermost row that contains it. Where a
/// sibling that it partly overlaps is in the way, it gets another lane and is launched by that row. Any other
/// row with a device is launched by the innermost row of its rank that has none and is open at its start.
Timeline lay_out_rows(std::vector<Activity> activities, std::vector<RegionRow> rows);

}  // namespace wattline::formats
