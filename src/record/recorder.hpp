#pragma once

#include <sys/types.h>

#include "record/link.hpp"
#include "record/options.hpp"
#include "record/run_target.hpp"

namespace wattline {

struct ForkedRecorder {
  pid_t process = -1;
  Link link;
};

/// Starts the run's recorder on this node, in a session of its own. `listener` is the lock that the caller
/// has won. The caller must have no threads. Throws `Error`.
ForkedRecorder fork_recorder(const RecordOptions& options, const RunTarget& target, UniqueFd listener);

}  // namespace wattline
