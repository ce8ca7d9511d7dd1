#pragma once

#include <optional>
#include <set>

#include "model/inventory.hpp"
#include "model/warning.hpp"
#include "sensors/discovery.hpp"

namespace wattline {

/// Gives an exclusion to each meter that is not the job's: GPUs that it cannot see, and a node that it
/// shares.
void exclude_what_is_not_the_jobs(const DiscoveryOptions& options, Inventory& inventory);

/// Lifts the exclusion of the GPUs that a further rank of the job can see, among those that are `open` to it,
/// and gives their meters.
std::vector<Meter> admit_visible_gpus(const Environment& environment, const std::vector<Device>& open,
                                      Inventory& inventory);

/// Whether a GPU's meter is excluded for seeming to be another job's.
bool is_withheld(const Meter& meter);

/// On a shared node, excludes the sockets that have none of the job's `cpus`, and admits the others. Gives
/// the meters that changed.
std::vector<Meter> keep_to_sockets_of(const DiscoveryOptions& options, const std::set<int>& cpus,
                                      Inventory& inventory);

/// Where the counted GPUs may be more or fewer than the job's: the next two together.
Warnings doubts_about_gpus(const Environment& environment, const Inventory& inventory);
std::optional<Warning> doubt_about_order(const Environment& environment, const std::vector<Device>& open);
std::optional<Warning> doubt_about_reach(const Environment& environment, const Inventory& inventory);

/// Where the total has meters of CPUs or memory that other jobs use too.
std::optional<Warning> doubt_about_neighbours(const DiscoveryOptions& options, const Inventory& inventory);

}  // namespace wattline
