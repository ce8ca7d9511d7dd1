#include "analysis/report/partly_traced.hpp"

#include <algorithm>

namespace wattline {

Report with_untraced_time(Report traced, Report whole) {
  whole.regions = std::move(traced.regions);
  whole.groups = std::move(traced.groups);
  whole.ranks = std::move(traced.ranks);
  if (!traced.energy_j || !whole.energy_j) return whole;

  const double attributed_j = *traced.energy_j - *traced.unattributed_j;
  whole.energy_j = 0;
  for (MeterRow& meter : whole.meters) {
    const auto inside = std::ranges::find(traced.meters, meter.id, &MeterRow::id);
    if (inside != traced.meters.end() && inside->energy_j && meter.energy_j) {
      *meter.energy_j += *inside->energy_j - *inside->integrated_j;
      if (meter.unattributed_j && inside->unattributed_j)
        meter.unattributed_j = *meter.energy_j - (*inside->energy_j - *inside->unattributed_j);
      meter.idle_w = inside->idle_w;
      meter.fit = inside->fit;
    }
    if (meter.counted) *whole.energy_j += *meter.energy_j;
  }
  whole.unattributed_j = std::max(*whole.energy_j - attributed_j, 0.0);
  for (Warning& warning : traced.warnings) {
    if (std::ranges::count(whole.warnings, warning.code, &Warning::code) == 0)
      whole.warnings.push_back(std::move(warning));
  }
  return whole;
}

}  // namespace wattline
