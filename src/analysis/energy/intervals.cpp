#include "analysis/energy/intervals.hpp"

#include <algorithm>
#include <utility>

namespace wattline {

void append_interval(Intervals& intervals, Interval next) {
  if (next.end <= next.start) return;
  if (!intervals.empty() && next.start <= intervals.back().end) {
    intervals.back().end = std::max(intervals.back().end, next.end);
  } else {
    intervals.push_back(next);
  }
}

Intervals intersection(const Intervals& a, const Intervals& b) {
  Intervals common;
  for (auto i = a.begin(), j = b.begin(); i != a.end() && j != b.end();) {
    append_interval(common, {std::max(i->start, j->start), std::min(i->end, j->end)});
    ++(i->end < j->end ? i : j);
  }
  return common;
}

Intervals united(const Intervals& a, const Intervals& b) {
  Intervals all(a.size() + b.size());
  std::ranges::merge(a, b, all.begin(), {}, &Interval::start, &Interval::start);
  Intervals joined;
  for (const Interval& interval : all) append_interval(joined, interval);
  return joined;
}

Intervals complement(const Intervals& intervals, Interval whole) {
  Intervals rest;
  Nanos from = whole.start;
  for (const Interval& interval : intervals) {
    append_interval(rest, {from, std::min(interval.start, whole.end)});
    from = std::max(from, interval.end);
  }
  append_interval(rest, {from, whole.end});
  return rest;
}

Nanos total_length(const Intervals& intervals) {
  Nanos total = 0;
  for (const Interval& interval : intervals) total += interval.length();
  return total;
}

Nanos overlap(Interval a, Interval b) {
  const Interval common{std::max(a.start, b.start), std::min(a.end, b.end)};
  return common.end > common.start ? common.length() : 0;
}

IntervalIndex::IntervalIndex(Intervals intervals) : intervals_(std::move(intervals)) {
  Nanos total = 0;
  for (const Interval& interval : intervals_) {
    length_before_.push_back(total);
    total += interval.length();
  }
}

const Interval* IntervalIndex::around(Nanos time) const {
  const auto found = std::ranges::upper_bound(intervals_, time, {}, &Interval::end);
  return found != intervals_.end() && found->start < time ? &*found : nullptr;
}

Nanos IntervalIndex::length_before(Nanos time) const {
  const auto after = std::ranges::upper_bound(intervals_, time, {}, &Interval::start);
  if (after == intervals_.begin()) return 0;
  const Interval& last = *(after - 1);
  return length_before_[after - 1 - intervals_.begin()] + (std::min(time, last.end) - last.start);
}

}  // namespace wattline
