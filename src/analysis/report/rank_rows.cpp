#include "analysis/report/rank_rows.hpp"

#include <algorithm>

#include "analysis/energy/rank_parts.hpp"

namespace wattline {
namespace {

/// The mean power, while nothing runs on them, of the meters that only kernels can take.
double idle_devices_w(const Ledger& ledger) {
  const Competition& competition = ledger.first.competition;
  std::vector<bool> taken_by_threads(competition.pools.size());
  for (const Claim& claim : competition.claims) {
    for (const std::size_t pool : claim.pools)
      taken_by_threads[pool] = taken_by_threads[pool] || claim.taker == thread_taker;
  }
  double watts = 0;
  for (std::size_t pool = 0; pool < competition.pools.size(); ++pool) {
    const double seconds = ledger.first.attribution.joules.unattributed()[ledger.first.seconds_column(pool)];
    if (taken_by_threads[pool] || seconds < 1e-3) continue;
    for (const std::size_t leaf : competition.pools[pool])
      watts += ledger.joules.unattributed()[leaf] / seconds;
  }
  return std::max(watts, 0.0);
}

}  // namespace

std::vector<RankRow> rank_rows(const Recording& recording, const Ledger& ledger,
                               std::optional<double> energy_j) {
  const std::vector<RankTotals>& ranks = ledger.first.attribution.ranks;
  const RankParts parts(recording.timeline.activities);
  const double idle_w = energy_j ? idle_devices_w(ledger) : 0;
  std::vector<RankRow> rows;
  for (const RankTotals& totals : ranks) {
    const auto joules_in = [&](std::size_t part) {
      return energy_j ? std::optional(sum_of(ledger.joules.rank_part(totals.first_row + part)))
                      : std::nullopt;
    };
    RankRow& row = rows.emplace_back(RankRow{.rank = totals.rank,
                                             .node = recording.provenance.node,
                                             .step = recording.provenance.step,
                                             .energy_j = joules_in(RankParts::whole),
                                             .idle_devices_w = idle_w / static_cast<double>(ranks.size()),
                                             .mpi_time_s = totals.seconds[RankParts::mpi],
                                             .mpi_energy_j = joules_in(RankParts::mpi),
                                             .communication_time_s = totals.seconds[RankParts::communication],
                                             .communication_energy_j = joules_in(RankParts::communication)});
    // Kernels on a device without a meter took an unknown amount, not nothing.
    if (row.communication_time_s > 0 && row.communication_energy_j == 0) row.communication_energy_j.reset();
    for (std::size_t part = RankParts::first_wait; part < parts.count(); ++part) {
      if (totals.seconds[part] == 0) continue;
      row.waits.push_back(
          {parts.waiting_calls[part - RankParts::first_wait], totals.seconds[part], joules_in(part)});
    }
    std::ranges::sort(row.waits, std::greater(), &WaitRow::time_s);
  }
  return rows;
}

void share_remainder(const Timeline& timeline, double energy_j, std::vector<RankRow>& ranks) {
  if (std::ranges::none_of(timeline.lanes, &Lane::leads_rank)) return;
  for (const RankRow& rank : ranks) energy_j -= rank.energy_j.value_or(0);
  for (RankRow& rank : ranks) {
    rank.shared_j = energy_j / static_cast<double>(ranks.size());
    rank.energy_j = rank.energy_j.value_or(0) + rank.shared_j;
  }
}

}  // namespace wattline
