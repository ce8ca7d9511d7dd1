#pragma once

#include <limits>
#include <vector>

#include "base/time.hpp"

namespace wattline {

/// In rising order, and none touches another.
using Intervals = std::vector<Interval>;

/// Wider than any recording, yet its length still fits in `Nanos`.
inline constexpr Interval all_time{std::numeric_limits<Nanos>::min() / 2,
                                   std::numeric_limits<Nanos>::max() / 2};

/// Appends an interval that starts no earlier than the last, joining the two if they touch.
void append_interval(Intervals& intervals, Interval next);

Intervals intersection(const Intervals& a, const Intervals& b);
Intervals united(const Intervals& a, const Intervals& b);
/// The parts of `whole` that are not in `intervals`.
Intervals complement(const Intervals& intervals, Interval whole);
Nanos total_length(const Intervals& intervals);
/// Zero if they are apart.
Nanos overlap(Interval a, Interval b);

/// Answers many overlap questions about one set, each in logarithmic time.
class IntervalIndex {
 public:
  IntervalIndex() = default;
  explicit IntervalIndex(Intervals intervals);

  Nanos overlap_with(Interval span) const { return length_before(span.end) - length_before(span.start); }
  /// Null where `time` is not strictly inside an interval.
  const Interval* around(Nanos time) const;

 private:
  Nanos length_before(Nanos time) const;

  Intervals intervals_;
  std::vector<Nanos> length_before_;
};

}  // namespace wattline
