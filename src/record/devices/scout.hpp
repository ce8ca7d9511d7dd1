#pragma once

#include "record/options.hpp"
#include "record/run_target.hpp"

namespace wattline {

/// A control group may give each rank GPUs that the recorder cannot open. This forks a helper which offers
/// the recorder all that this rank can open, and reads for it whatever is new, until the recording ends.
/// Returns once the recorder has those sensors. The caller must have no threads.
void lend_devices(const RecordOptions& options, const RunTarget& target);

}  // namespace wattline
