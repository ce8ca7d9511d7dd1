#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/energy/curve.hpp"

namespace wattline {

/// A recording's part of a meter's energy, while other steps were on its node.
struct Share {
  Interval when;
  double fraction = 1;
};

/// By meter id, each in rising order. Outside them, a meter is wholly the recording's.
using MeterShares = std::map<std::string, std::vector<Share>>;

EnergyCurve scaled_by(const EnergyCurve& curve, const std::vector<Share>& shares);

}  // namespace wattline
