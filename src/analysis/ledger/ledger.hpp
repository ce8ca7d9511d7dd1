#pragma once

#include <optional>
#include <vector>

#include "analysis/ledger/error_bars.hpp"

namespace wattline {

struct ActivityGroup {
  std::vector<std::size_t> members;
  double half_width_j = 0;
  bool is_inseparable = false;  ///< They rise and fall together, rather than each being too rare.
};

/// A node's final figures, from integration and fits together.
struct Ledger {
  FirstPass first;
  SourceFits fits;
  Accounts joules;                            ///< By leaf.
  std::vector<double> corrections_j;          ///< By leaf: how far a fitted gauge moved its total.
  std::vector<std::optional<double>> idle_w;  ///< By source.
  std::vector<ErrorBar> error_bars;           ///< By activity, for its inclusive energy.
  std::vector<ActivityGroup> groups;

  /// What an activity's inclusive energy would have been at idle power. Unset unless every level is known.
  std::optional<double> idle_energy_of(std::size_t activity) const;
};

Ledger draw_up_ledger(const Recording& recording, const NodeMeters& node, const LedgerOptions& options);

}  // namespace wattline
