#pragma once

#include <optional>
#include <vector>

#include "analysis/energy/attribution.hpp"
#include "analysis/energy/occupancy.hpp"
#include "analysis/ledger/options.hpp"
#include "analysis/ledger/sources.hpp"

namespace wattline {

/// What the lanes that explain one pool's power did.
struct PoolActivity {
  Taker taker = thread_taker;
  std::optional<Occupancy> occupancy;  ///< Kept only where the pool can be fitted.
  Intervals idle;                      ///< Long stretches with nothing open.
  bool was_ever_busy = false;
};

/// A node's energy shared out by plain integration, with all that a fit needs.
struct FirstPass {
  Competition competition;
  std::vector<Source> sources;
  std::vector<PoolActivity> pools;
  /// Its columns are the node's leaves, then for each pool the seconds of it that a row had to itself.
  Attribution attribution;
  Nanos end = 0;

  std::size_t seconds_column(std::size_t pool) const { return leaf_count + pool; }
  /// The activity's calls on one pool, by threads, streams or both.
  Exposure exposure(std::size_t activity, std::size_t pool, std::optional<Taker> wanted = std::nullopt) const;

  std::size_t leaf_count = 0;
};

FirstPass run_first_pass(const Recording& recording, const NodeMeters& node, const LedgerOptions& options);

}  // namespace wattline
