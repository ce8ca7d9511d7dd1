#include "store/clock.hpp"

#include <algorithm>

namespace wattline {
namespace {

double rate_between(const ClockPair& first, const ClockPair& last) {
  return static_cast<double>(last.time - first.time) /
         static_cast<double>(static_cast<std::uint64_t>(last.ticks) - first.ticks);
}

}  // namespace

std::optional<ClockMap> ClockMap::of(Clock clock, const std::vector<ClockPair>& pairs) {
  ClockMap map;
  if (clock == Clock::monotonic) return map;
  for (const ClockPair& pair : pairs) {
    if (map.pairs_.empty() || (pair.ticks > map.pairs_.back().ticks && pair.time > map.pairs_.back().time)) {
      map.pairs_.push_back(pair);
    }
  }
  if (map.pairs_.size() < 2) return std::nullopt;
  return map;
}

ClockMap::Piece ClockMap::piece_at(std::int64_t ticks) const {
  if (pairs_.empty()) {
    // A nearby origin keeps the sum exact after months of uptime, which a double's 53 bits would not.
    constexpr std::int64_t reach = std::int64_t{1} << 50;
    constexpr std::int64_t farthest = std::int64_t{1} << 60;
    const std::int64_t origin = std::clamp(ticks, -farthest, farthest);
    return {{origin, origin}, 1, origin + reach};
  }
  const auto next = std::ranges::upper_bound(pairs_, ticks, {}, &ClockPair::ticks);
  const double mean_rate = rate_between(pairs_.front(), pairs_.back());
  if (next == pairs_.begin()) return {pairs_.front(), mean_rate, next->ticks};
  if (next == pairs_.end()) return {pairs_.back(), mean_rate, INT64_MAX};
  return {*(next - 1), rate_between(*(next - 1), *next), next->ticks};
}

}  // namespace wattline
