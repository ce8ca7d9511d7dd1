#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>

#include "base/time.hpp"

namespace wattline {

/// Caps, clocks and temperatures are read no faster than this.
inline constexpr Nanos telemetry_interval = 250 * millisecond;

/// The intervals at which a sensor is worth reading.
struct Pace {
  Nanos shortest = 0;
  Nanos longest = std::numeric_limits<Nanos>::max();

  Nanos nearest_to(Nanos requested) const { return std::clamp(requested, shortest, longest); }
};

/// Spaces out reads whose cost is known only once they have been made.
class ReadBudget {
 public:
  /// Reads may take one part in `parts` of the time. Rather than be spaced beyond `longest`, they may take up
  /// to a quarter of it.
  ReadBudget(int parts, Nanos longest) : parts_(parts), longest_(longest) {}

  void spent(Nanos cost) { recent_.at(reads_++ % recent_.size()) = cost; }

  Nanos interval(Nanos requested) const {
    // The least of the last few costs, since a read that was merely preempted says nothing of the next.
    const Nanos cost = std::ranges::min(recent_);
    const Nanos affordable = std::max(std::min(cost * parts_, longest_), cost * 4);
    // A whole multiple, so that the reads stay on the grid of the other sensors.
    return std::max<Nanos>(1, affordable / requested) * requested;
  }

 private:
  int parts_;
  Nanos longest_;
  std::array<Nanos, 4> recent_{};
  std::size_t reads_ = 0;
};

}  // namespace wattline
