#pragma once

#include "analysis/memory/job_memory.hpp"
#include "model/memory.hpp"

namespace wattline {

/// The rank has at least one sample, and they are in order of time.
RankUse rank_use(const RankMemory& rank, const std::string& node, Nanos origin);

}  // namespace wattline
