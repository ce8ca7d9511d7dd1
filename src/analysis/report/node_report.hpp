#pragma once

#include "analysis/energy/intervals.hpp"
#include "analysis/report/report.hpp"

namespace wattline {

/// Raise this with any change to what `report_node` gives, so that stored summaries are made again.
inline constexpr int analysis_version = 1;

/// The ledger of one node within `window`, which is on the recording's own axis. `ReportMerger` finishes it.
Report report_node(const Recording& recording, Interval window = all_time);

}  // namespace wattline
