#pragma once

#include "analysis/report/report.hpp"

namespace wattline {

/// Joins the report of the stretch that was traced with that of the whole time, which has no activities.
/// Energy outside the stretch is unattributed, and no fit or idle level rests on it.
Report with_untraced_time(Report traced, Report whole);

}  // namespace wattline
