#pragma once

#include <cstddef>
#include <vector>

#include "analysis/energy/node_meters.hpp"
#include "analysis/energy/pool.hpp"

namespace wattline {

/// What lanes of one sort compete for, and how well the sensors see it.
struct Claim {
  Taker taker = thread_taker;
  std::vector<std::size_t> pools;
  Nanos resolution = 0;        ///< Of its slowest meter.
  IntervalIndex any_covered;   ///< When at least one of its meters was measured.
  IntervalIndex all_covered;   ///< When all were.
  IntervalIndex bridged_gaps;  ///< Of any of them.
  Interval flawless;  ///< The longest stretch with no gap of any kind: the common case, cheap to test.
};

struct Competition {
  std::vector<std::vector<std::size_t>> pools;  ///< Each is a list of positions in `NodeMeters::leaves`.
  std::vector<Claim> claims;
  std::vector<std::size_t> claim_of_lane;
};

/// Applies the rules on who may take whose energy: a stream only its device's, and a thread the host's and,
/// unless its kernels are traced, that of the devices it sees.
Competition plan_competition(const Recording& recording, const NodeMeters& node);

}  // namespace wattline
