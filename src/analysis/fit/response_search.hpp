#pragma once

#include <vector>

#include "analysis/fit/fit_problem.hpp"

namespace wattline {

/// Another response that explains the readings about as well as the best.
struct RivalResponse {
  SensorResponse response;
  /// How it changes the powers, for the design's first columns.
  std::vector<double> power_shifts_w;
};

struct ResponseSearch {
  SensorResponse best;
  std::vector<RivalResponse> rivals;
  /// The effort did not reach to every candidate, so the true response may not have been tried.
  bool cut_short = false;
};

/// Finds the window, lag and delay through which the activities best explain the readings. It scans, since a
/// periodic load has many good answers, and then refines. `effort` is a rough count of arithmetic operations.
ResponseSearch search_response(const FitProblem& problem, double effort);

}  // namespace wattline
