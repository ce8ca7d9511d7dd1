#include "analysis/energy/meter_shares.hpp"

#include <algorithm>

namespace wattline {

EnergyCurve scaled_by(const EnergyCurve& curve, const std::vector<Share>& shares) {
  EnergyCurve scaled;
  auto share = shares.begin();
  auto knot = curve.knots().begin();
  for (const Interval& span : curve.covered()) {
    for (Nanos time = span.start; time < span.end;) {
      while (share != shares.end() && share->when.end <= time) ++share;
      while (knot->time <= time) ++knot;
      const bool inside = share != shares.end() && share->when.start <= time;
      Nanos next = std::min(span.end, knot->time);
      if (share != shares.end()) next = std::min(next, inside ? share->when.end : share->when.start);
      scaled.extend({time, next}, (inside ? share->fraction : 1) * curve.energy_in({time, next}));
      time = next;
    }
  }
  return scaled;
}

}  // namespace wattline
