#pragma once

#include "record/launcher.hpp"

namespace wattline {

/// Records a command, or the sensors alone. See `launch_and_record` for what it does to this process.
RecordOutcome record(const RecordOptions& options, const Notify& notify);

}  // namespace wattline
