#include "formats/traces/trace.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace wattline::formats {

std::optional<Interval> extent_of(const Trace& trace) {
  std::optional<Interval> extent = trace.window;
  for (const Span& span : trace.spans) {
    const Interval so_far = extent.value_or(span.when);
    extent = {std::min(so_far.start, span.when.start), std::max(so_far.end, span.when.end)};
  }
  return extent;
}

std::optional<Nanos> sum_of_times(Nanos one, Nanos other) {
  constexpr Nanos limit = 4'500'000'000 * second;
  Nanos sum = 0;
  if (__builtin_add_overflow(one, other, &sum) || sum <= -limit || sum >= limit) return std::nullopt;
  return sum;
}

void shift_times(Trace& trace, Nanos offset) {
  const auto extent = extent_of(trace);
  if (!extent || offset == 0) return;
  if (!sum_of_times(extent->start, offset) || !sum_of_times(extent->end, offset)) {
    throw Error::in_file(trace.file, "its times lie more than 140 years from 1970",
                         "check the file, and --trace-zero or --trace-start if you gave one");
  }
  for (Span& span : trace.spans) span.when = {span.when.start + offset, span.when.end + offset};
  if (trace.window) trace.window = {trace.window->start + offset, trace.window->end + offset};
}

}  // namespace wattline::formats
