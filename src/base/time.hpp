#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace wattline {

/// An instant or a duration in nanoseconds. Integers keep Unix times exact, which a double does not.
using Nanos = std::int64_t;

inline constexpr Nanos microsecond = 1'000;
inline constexpr Nanos millisecond = 1'000'000;
inline constexpr Nanos second = 1'000'000'000;

constexpr double to_seconds(Nanos time) {
  return static_cast<double>(time) / 1e9;
}
Nanos from_seconds(double seconds);

struct Interval {
  Nanos start = 0;
  Nanos end = 0;

  constexpr Nanos length() const { return end - start; }
  bool operator==(const Interval&) const = default;
};

/// CLOCK_MONOTONIC, the time axis of a recording.
Nanos monotonic_now();
/// CLOCK_REALTIME.
Nanos unix_now();

/// Reads "10ms", "1.5s", "10m", "1h30m" or a bare number of seconds. Negative durations are refused.
std::optional<Nanos> parse_duration(std::string_view text);
/// Three significant digits in a fitting unit, such as "52.3 ms".
std::string format_duration(double seconds);
/// "2026-01-31T12:00:00.000Z"
std::string format_utc(Nanos unix_time);

}  // namespace wattline
