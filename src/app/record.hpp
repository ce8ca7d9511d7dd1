#pragma once

#include "analysis/report/report.hpp"
#include "record/launcher.hpp"
#include "record/launchers/shims.hpp"

namespace wattline {

/// Records a command, or the sensors alone. See `launch_and_record` for what it does to this process.
RecordOutcome record(const RecordOptions& options, const Notify& notify);

/// The ledger of the files that a `record` has just written. Throws `Error`.
Report report_recorded(const RecordOutcome& outcome);

}  // namespace wattline
