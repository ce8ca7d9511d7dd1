#pragma once

#include <span>

#include "analysis/memory/job_memory.hpp"
#include "model/memory.hpp"

namespace wattline {

/// For each of a job's ranks on one node, its gains until the first of them died. What the others take while
/// the launcher gets round to killing them is no cause.
std::vector<std::vector<Gain>> gains_until_first_death(std::span<const RankMemory* const> ranks);

/// Unset if all ranks reached MPI_Finalize.
std::optional<EarlyEnd> find_early_end(const JobMemory& job);

}  // namespace wattline
