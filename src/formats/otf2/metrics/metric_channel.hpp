#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/otf2/metrics/metric_meaning.hpp"
#include "model/channel.hpp"

namespace wattline::formats::otf2 {

/// One metric of one node, before it is known which meter it observes.
struct MetricChannel {
  std::string metric;  ///< Its name, and its scope where that is a part of the node.
  MetricMeaning meaning;
  Channel channel;
  std::string exclusion;   ///< Why it must not be counted, where that is plain from the metric alone.
  bool is_repeat = false;  ///< Only its values say which meter it observes.
};

/// Turns a metric's values into a counter or a gauge with strictly rising times.
Channel channel_from(const std::string& metric, const MetricMeaning& meaning, std::vector<Reading> values);

/// Good enough to compare channels, and to notice a wrong unit.
double rough_joules(const Channel& channel);

}  // namespace wattline::formats::otf2
