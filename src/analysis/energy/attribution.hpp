#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "analysis/energy/node_meters.hpp"

namespace wattline {

struct ActivityTotals {
  std::uint64_t calls = 0;
  // A recursive call's time counts once. These are doubles because a sum over lanes can overflow `Nanos`.
  double time_ns = 0;
  double short_time_ns = 0;   ///< In calls that are shorter than their sensor can resolve.
  double unseen_time_ns = 0;  ///< While a sensor had a gap.
  double after_close_j = 0;   ///< Of kernels that it launched and that ended after it had closed.
  bool has_energy = false;    ///< Some call had a meter, and readings from it.
  std::uint64_t unmatched_begins = 0;
  std::uint64_t unmatched_ends = 0;
};

struct RankTotals {
  double energy_j = 0;
  double mpi_time_s = 0;
  double mpi_energy_j = 0;
};

/// Where each leaf's energy went. For each leaf, exclusive and unattributed joules add up to its total.
struct Attribution {
  /// Beside `Timeline::activities`. Of those with one name and kind, the first has the totals of all.
  std::vector<ActivityTotals> activities;
  /// Joules by activity, then by leaf.
  std::vector<std::vector<double>> inclusive_j;
  std::vector<std::vector<double>> exclusive_j;
  std::vector<double> unattributed_j;  ///< By leaf.
  std::map<int, RankTotals> ranks;
};

/// One pass over the events. Only the innermost open activity of each lane competes for a slice of time, and
/// competitors share it equally. Calls and times are those within `window`.
Attribution attribute_energy(const Recording& recording, const NodeMeters& node, Interval window);

}  // namespace wattline
