#pragma once

#include <cstddef>
#include <vector>

#include "analysis/fit/response_search.hpp"

namespace wattline {

/// Powers are by design column: first idle, then each signal running alone.
struct PowerFit {
  SensorResponse response;
  SensorResponse response_error;  ///< Half the width of each parameter's 95% interval.
  std::vector<double> powers_w;
  std::vector<double> deviations_w;  ///< The standard deviation of each.
  /// Sets of possible errors of all the powers. For any sum of powers, the squares of its errors in these
  /// sets add up to its variance: exactly if `draws_are_exact`, else on average.
  std::vector<std::vector<double>> draws_w;
  bool draws_are_exact = false;
  std::vector<std::vector<std::size_t>> lookalikes;  ///< See `BlindSpots`.

  std::vector<double> residuals_w;  ///< Of each row.
  double noise_w = 0;               ///< Their standard deviation, without slow drift.
  double explained = 0;             ///< The fraction of the readings' variance, drift aside.
  /// The fraction of the usual change from one reading to the next that is left in the residuals, squared.
  double unexplained_changes = 0;
};

/// An interval wider than this, either way and as a fraction of its value, resolves nothing.
inline constexpr double widest_resolved = 0.25;

struct PowerFitOptions {
  std::size_t draws = 32;
  unsigned seed = 0;
  /// By signal: its calls are too short to integrate. If such a power stays unknown, it gets the mean of the
  /// readings that saw it, which is its share by time.
  std::vector<bool> is_brief;
};

/// Non-negative least squares through the sensor's response, with errors that allow for that response's own
/// uncertainty, for correlated residuals and for drift.
PowerFit fit_powers(const FitProblem& problem, const ResponseSearch& search, const PowerFitOptions& options);

}  // namespace wattline
