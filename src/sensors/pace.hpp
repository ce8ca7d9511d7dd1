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
  /// Reads may take one part in `parts` of the time, but cost alone never spaces them beyond `longest`.
  ReadBudget(int parts, Nanos longest) : parts_(parts), longest_(longest) {}

  void spent(Nanos cost) { recent_.at(reads_++ % recent_.size()) = cost; }

  Nanos interval(Nanos requested) const {
    // The least of the last few costs, since a read that was merely preempted says nothing of the next.
    return std::max(requested, std::min(std::ranges::min(recent_) * parts_, longest_));
  }

 private:
  int parts_;
  Nanos longest_;
  std::array<Nanos, 4> recent_{};
  std::size_t reads_ = 0;
};

}  // namespace wattline
