#pragma once

#include "model/inventory.hpp"
#include "model/warning.hpp"
#include "sensors/discovery.hpp"

namespace wattline {

/// Gives an exclusion to each meter that is not the job's: GPUs that it cannot see, and a node that it
/// shares.
void exclude_what_is_not_the_jobs(const DiscoveryOptions& options, Inventory& inventory);

/// Lifts the exclusion of the GPUs that a further rank of the job can see, and gives their meters.
std::vector<Meter> admit_visible_gpus(const Environment& environment, Inventory& inventory);

/// Where the counted GPUs may be more or fewer than the job's.
Warnings doubts_about_gpus(const Environment& environment, const Inventory& inventory);

}  // namespace wattline
