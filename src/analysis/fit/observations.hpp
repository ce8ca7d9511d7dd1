#pragma once

#include <vector>

#include "analysis/energy/curve.hpp"
#include "model/channel.hpp"

namespace wattline {

/// What a sensor said at one refresh: the mean of its response over the `span` seconds up to `time`.
struct Observation {
  double time = 0;  ///< In seconds since `Observations::origin`.
  double span = 0;  ///< Zero for a single reading of a gauge.
  double watts = 0;
};

struct Observations {
  Nanos origin = 0;
  double period = 0;  ///< The usual time between refreshes, or between reads if those are slower.
  bool is_counter = false;
  bool on_grid = false;  ///< The reads were fast enough to show the sensor's own clock.
  std::vector<Observation> rows;
};

/// One row for each refresh that `curve`, the channel's own, covers.
Observations observe(const Channel& channel, const EnergyCurve& curve);

/// Joins each `count` neighbouring rows into one.
void join_rows(Observations& observations, std::size_t count);

}  // namespace wattline
