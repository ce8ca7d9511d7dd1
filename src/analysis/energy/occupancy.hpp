#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "analysis/energy/intervals.hpp"
#include "model/events.hpp"

namespace wattline {

/// Time that an activity spent as the innermost of a lane, somewhere within `span`.
struct Stint {
  Interval span;
  double busy_ns = 0;
};

/// When each activity competed for one pool, in bounded memory: an activity's stints within one grain of time
/// are joined, and the grain doubles whenever there are too many.
class Occupancy {
 public:
  Occupancy(std::size_t activities, Nanos grain, std::size_t most_stints);

  void add(ActivityIndex activity, Interval span) {
    if (span.end <= span.start || join(stints_[activity], {span, static_cast<double>(span.length())})) return;
    if (++count_ > most_stints_) coarsen();
  }

  const std::vector<std::vector<Stint>>& by_activity() const { return stints_; }
  Nanos grain() const { return grain_; }

 private:
  /// Joins the stint to the last, or appends it and returns false.
  bool join(std::vector<Stint>& stints, const Stint& next) const {
    if (!stints.empty()) {
      Stint& last = stints.back();
      const Interval both{std::min(last.span.start, next.span.start), std::max(last.span.end, next.span.end)};
      if (both.length() <= grain_) {
        last = {both, last.busy_ns + next.busy_ns};
        return true;
      }
    }
    stints.push_back(next);
    return false;
  }
  void coarsen();

  std::vector<std::vector<Stint>> stints_;
  Nanos grain_;
  std::size_t most_stints_;
  std::size_t count_ = 0;
};

}  // namespace wattline
