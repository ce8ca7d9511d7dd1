#pragma once

#include <cstddef>
#include <vector>

#include "model/events.hpp"

namespace wattline {

/// The parts of a rank's time and energy that are kept apart: three fixed ones, then one for each waiting
/// call.
struct RankParts {
  static constexpr std::size_t whole = 0;
  static constexpr std::size_t mpi = 1;
  static constexpr std::size_t communication = 2;
  static constexpr std::size_t first_wait = 3;

  explicit RankParts(const std::vector<Activity>& activities);

  std::size_t count() const { return first_wait + waiting_calls.size(); }

  /// By activity: its narrowest part. A waiting call belongs to `mpi` too.
  std::vector<std::size_t> of_activity;
  std::vector<std::string> waiting_calls;
};

}  // namespace wattline
