#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/time.hpp"

namespace wattline {

/// The clocks that stamp what a node file holds. The values are stored.
enum class Clock : std::uint8_t {
  monotonic = 0,  ///< CLOCK_MONOTONIC in nanoseconds: the file's own axis, which needs no pairs.
  unix_time = 1,  ///< CLOCK_REALTIME in nanoseconds.
  cpu_ticks = 2,  ///< The TSC, or Arm's virtual counter.
};

/// One instant on two clocks.
struct ClockPair {
  std::int64_t ticks = 0;
  Nanos time = 0;
};

/// Maps a clock's ticks to monotonic time: linearly between its pairs, and at their mean rate outside.
class ClockMap {
 public:
  /// The straight piece of the map that holds for ticks below `until`.
  struct Piece {
    ClockPair origin;
    double nanos_per_tick = 1;
    std::int64_t until = INT64_MIN;

    Nanos time_of(std::int64_t ticks) const {
      // Limits keep a scribbled stamp from overflowing.
      constexpr double farthest = 2e18;
      const auto elapsed = static_cast<std::int64_t>(static_cast<std::uint64_t>(ticks) - origin.ticks);
      const double nanos = static_cast<double>(elapsed) * nanos_per_tick;
      return origin.time +
             static_cast<Nanos>(nanos > farthest ? farthest : (nanos < -farthest ? -farthest : nanos));
    }
  };

  /// Unset where the pairs do not give the clock's rate.
  static std::optional<ClockMap> of(Clock clock, const std::vector<ClockPair>& pairs);

  Piece piece_at(std::int64_t ticks) const;

 private:
  std::vector<ClockPair> pairs_;  ///< Strictly rising on both clocks; empty for the monotonic clock.
};

}  // namespace wattline
