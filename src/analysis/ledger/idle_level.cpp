#include "analysis/ledger/idle_level.hpp"

#include <algorithm>

namespace wattline {

std::optional<double> idle_level(const Source& source, const PoolActivity& pool,
                                 const std::optional<SourceFit>& fitted) {
  constexpr std::size_t fewest_levels = 3;
  constexpr Nanos most_levels = 10'000;
  if (!pool.was_ever_busy || source.resolution_s <= 0) return std::nullopt;

  // The readings just inside a stretch still show what came before it.
  const Nanos settling = from_seconds(std::max(source.resolution_s, fitted ? 2 * fitted->blur_s() : 0));
  const Intervals idle = intersection(pool.idle, source.curve.covered());
  const Nanos step =
      std::max(from_seconds(std::min(source.resolution_s, 0.1)), total_length(idle) / most_levels) + 1;
  std::vector<double> levels;
  for (const Interval& stretch : idle) {
    for (Nanos start = stretch.start + settling; start + 2 * step <= stretch.end; start += step) {
      levels.push_back(source.curve.energy_in({start, start + step}) / to_seconds(step));
    }
  }
  if (levels.size() >= fewest_levels) {
    std::ranges::sort(levels);
    return levels[levels.size() / 2];
  }
  if (fitted && fitted->is_applied && 2 * fitted->fit.deviations_w[0] < 0.1 * fitted->fit.powers_w[0])
    return fitted->fit.powers_w[0];
  return std::nullopt;
}

}  // namespace wattline
