#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/report/rank_row.hpp"

namespace wattline {

/// One waiting call, summed over ranks.
struct CallWaiting {
  WaitRow total;
  double least_s = 0;  ///< Of one rank, among those that made the call.
  double most_s = 0;
};

/// What ranks waited beyond the rank of their step that waited least. That one's wait is taken for the cost
/// of communication itself, so this is a lower bound where ranks take turns at being late.
struct Imbalance {
  double time_s = 0;  ///< The mean over ranks, summed over steps: how much sooner a balanced job would end.
  std::optional<double> energy_j;
  int latest_rank = 0;  ///< The one that the others waited for, in the step with the most imbalance.
  std::string step;
};

struct Waiting {
  double time_s = 0;  ///< Summed over ranks.
  std::optional<double> energy_j;
  std::vector<CallWaiting> calls;      ///< Longest first.
  std::optional<Imbalance> imbalance;  ///< Unset unless a step has several ranks.
};

/// A rank's waiting calls together.
WaitRow all_waits_of(const RankRow& rank);

/// Unset where no rank waited.
std::optional<Waiting> find_waiting(const std::vector<RankRow>& ranks);

}  // namespace wattline
