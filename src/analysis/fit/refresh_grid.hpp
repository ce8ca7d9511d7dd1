#pragma once

#include <span>
#include <vector>

namespace wattline {

/// The two reads, in seconds, between which a sensor's value changed.
struct Bracket {
  double before = 0;
  double after = 0;
};

struct RefreshGrid {
  double period = 0;
  std::vector<double> instants;  ///< One for each bracket.
};

/// Polling blurs the instant of each refresh, but the sensor has a steady clock of its own. This finds that
/// clock, in as many straight pieces as its drift needs.
RefreshGrid fit_refresh_grid(std::span<const Bracket> changes, double rough_period);

}  // namespace wattline
