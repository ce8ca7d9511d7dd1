#include "analysis/ledger/groups.hpp"

#include <algorithm>

#include "analysis/disjoint_sets.hpp"

namespace wattline {
namespace {

/// Short, fitted, and no mere wrapper, whose energy is mostly that of its callees.
bool can_be_member(const Ledger& ledger, std::size_t activity) {
  const ActivityTotals& totals = ledger.first.attribution.activities[activity];
  return ledger.error_bars[activity].is_fitted && 2 * totals.short_time_ns > totals.time_ns &&
         2 * sum_of(ledger.joules.exclusive(activity)) > sum_of(ledger.joules.inclusive(activity));
}

bool is_unresolved(const Ledger& ledger, std::size_t activity) {
  return ledger.error_bars[activity].half_width_j >
         widest_resolved * sum_of(ledger.joules.inclusive(activity));
}

void join_lookalikes(const Ledger& ledger, const SourceFit& fitted, DisjointSets& sets) {
  for (const std::vector<std::size_t>& columns : fitted.fit.lookalikes) {
    std::vector<std::size_t> members;
    for (const std::size_t column : columns) {
      if (column == 0) continue;
      std::ranges::copy_if(fitted.activities[column - 1], std::back_inserter(members),
                           [&](std::size_t activity) { return can_be_member(ledger, activity); });
    }
    if (std::ranges::none_of(members, [&](std::size_t member) { return is_unresolved(ledger, member); }))
      continue;
    for (const std::size_t member : members) sets.join(member, members.front());
  }
}

}  // namespace

std::vector<ActivityGroup> find_groups(const Ledger& ledger, const ErrorBars& error_bars) {
  const std::size_t count = ledger.error_bars.size();
  DisjointSets sets(count);
  for (const std::optional<SourceFit>& fitted : ledger.fits.by_source) {
    if (fitted && fitted->is_applied) join_lookalikes(ledger, *fitted, sets);
  }

  std::vector<ActivityGroup> groups;
  std::vector<bool> is_grouped(count);
  for (const std::vector<std::size_t>& members : sets.joined_sets()) {
    for (const std::size_t member : members) is_grouped[member] = true;
    groups.push_back({members, error_bars.of_group(members), true});
  }

  ActivityGroup others;
  double joules = 0;
  for (std::size_t activity = 0; activity < count; ++activity) {
    if (is_grouped[activity] || !can_be_member(ledger, activity) || !is_unresolved(ledger, activity))
      continue;
    others.members.push_back(activity);
    joules += sum_of(ledger.joules.exclusive(activity));
  }
  if (others.members.size() < 2) return groups;
  others.half_width_j = error_bars.of_group(others.members);
  if (others.half_width_j <= widest_resolved * joules) groups.push_back(std::move(others));
  return groups;
}

}  // namespace wattline
