#pragma once

#include <span>

#include "analysis/memory/job_memory.hpp"
#include "model/memory.hpp"

namespace wattline {

/// What ranks of one node take together. Each has at least one sample.
JointUse joint_use(std::span<const RankMemory* const> ranks);

/// The sum over nodes. There must be at least one.
JointUse total_use(std::span<const NodeUse> nodes);

/// By group.
std::map<std::string, LimitUse> limit_uses(std::span<const MemoryLimit> readings);

}  // namespace wattline
