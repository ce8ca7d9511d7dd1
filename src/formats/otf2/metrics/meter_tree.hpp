#pragma once

#include <vector>

#include "formats/otf2/metrics/metric_channel.hpp"
#include "model/recording.hpp"

namespace wattline::formats::otf2 {

/// Arranges a node's metrics as meters in their containment tree, and ties the recording's devices to them.
/// A metric that may repeat another becomes a meter that is not counted, with a warning.
void add_meters(Recording& recording, std::vector<MetricChannel> metrics);

}  // namespace wattline::formats::otf2
