#pragma once

#include <string>
#include <vector>

#include "formats/otf2/metrics/metric_channel.hpp"
#include "model/warning.hpp"

namespace wattline::formats::otf2 {

/// The same for metrics that are one sensor on different devices.
std::string series_name(std::string name);

/// Decides which metrics of unknown extent count, and gives the others an exclusion. Beside a well-known
/// metric none does. Else those do that have the most energy and differ only in a number, like "gpu0" and
/// "gpu1".
void choose_among_unknown(std::vector<MetricChannel>& metrics, Warnings& warnings);

}  // namespace wattline::formats::otf2
