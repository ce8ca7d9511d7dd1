#pragma once

#include "model/inventory.hpp"
#include "sensors/discovery.hpp"

namespace wattline {

/// Gives an exclusion to each meter that is not the job's: GPUs that it cannot see, and a node that it
/// shares.
void exclude_what_is_not_the_jobs(const DiscoveryOptions& options, Inventory& inventory);

}  // namespace wattline
