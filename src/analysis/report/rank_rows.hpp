#pragma once

#include <optional>
#include <vector>

#include "analysis/ledger/ledger.hpp"
#include "analysis/report/rank_row.hpp"

namespace wattline {

/// `energy_j` is the node's total.
std::vector<RankRow> rank_rows(const Recording& recording, const Ledger& ledger,
                               std::optional<double> energy_j);

/// Where MPI was traced, shares out what no rank took, so that the ranks add up to `energy_j`.
void share_remainder(const Timeline& timeline, double energy_j, std::vector<RankRow>& ranks);

}  // namespace wattline
