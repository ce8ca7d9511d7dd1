#pragma once

#include <vector>

#include "formats/otf2/metrics/metric_channel.hpp"

namespace wattline::formats::otf2 {

/// Makes a metric of unknown extent a further channel of the well-known meter whose power it follows
/// throughout. A meter takes one such metric of each series, the closest.
void join_repeats(std::vector<MetricChannel>& metrics);

}  // namespace wattline::formats::otf2
