#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "store/node_encoder.hpp"

namespace wattline {

/// Follows a thread before the window that is traced, to know what is open when that starts.
class EarlyEvents {
 public:
  /// The ranges that a process's threads have stopped for each other, and that their starters still hold.
  using StoppedRanges = std::set<std::uint32_t>;

  void take(const RawEvent& event, StoppedRanges& stopped);
  void forget(StoppedRanges& stopped);
  /// Events that open, at `ticks`, all that is open.
  std::vector<RawEvent> openings_at(std::int64_t ticks, StoppedRanges& stopped);

 private:
  struct Open {
    ActivityIndex activity = 0;
    std::uint32_t range = 0;
  };

  std::vector<Open> open_;
  std::uint32_t next_range_ = 0;
};

}  // namespace wattline
