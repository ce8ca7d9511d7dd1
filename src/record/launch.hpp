#pragma once

#include <optional>
#include <string>

#include "base/environment.hpp"

namespace wattline {

/// What the ranks of one srun or mpirun have in common, fit for a file name, such as "slurm-4711.0". Unset
/// for a process that was started alone.
std::optional<std::string> launch_id(const Environment& environment);

std::optional<int> rank_in(const Environment& environment);

}  // namespace wattline
