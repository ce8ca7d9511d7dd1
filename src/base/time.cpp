#include "base/time.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <utility>

#include "base/formatted.hpp"
#include "base/text.hpp"

namespace wattline {
namespace {

Nanos read_clock(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * second + now.tv_nsec;
}

std::optional<double> seconds_per(std::string_view unit) {
  constexpr std::array<std::pair<std::string_view, double>, 8> units{{{"ns", 1e-9},
                                                                      {"us", 1e-6},
                                                                      {"ms", 1e-3},
                                                                      {"s", 1},
                                                                      {"m", 60},
                                                                      {"min", 60},
                                                                      {"h", 3600},
                                                                      {"d", 86400}}};
  for (const auto& [name, seconds] : units) {
    if (name == unit) return seconds;
  }
  return std::nullopt;
}

/// Removes and returns the leading characters that are (or are not) part of a number.
std::string_view take_run(std::string_view& text, bool numeric) {
  constexpr std::string_view digits = "0123456789.";
  const auto length =
      std::min(text.size(), numeric ? text.find_first_not_of(digits) : text.find_first_of(digits));
  const auto run = text.substr(0, length);
  text.remove_prefix(length);
  return trim(run);
}

}  // namespace

Nanos from_seconds(double seconds) {
  return std::llround(seconds * 1e9);
}

Nanos monotonic_now() {
  return read_clock(CLOCK_MONOTONIC);
}

Nanos unix_now() {
  return read_clock(CLOCK_REALTIME);
}

std::optional<Nanos> parse_duration(std::string_view text) {
  // Half the range of Nanos, so that an instant plus a duration cannot overflow.
  constexpr double longest_seconds = 4e9;
  text = trim(text);
  if (text.empty()) return std::nullopt;
  double seconds = 0;
  if (const auto bare = parse_double(text)) {
    seconds = *bare;
    text = {};
  }
  while (!text.empty()) {
    const auto count = parse_double(take_run(text, true));
    const auto unit = seconds_per(take_run(text, false));
    if (!count || !unit) return std::nullopt;
    seconds += *count * *unit;
  }
  if (seconds < 0 || seconds > longest_seconds) return std::nullopt;
  return from_seconds(seconds);
}

std::string format_duration(double seconds) {
  const double size = std::abs(seconds);
  if (size == 0) return "0 s";
  if (size >= 99.95) return formatted("{:.0f} s", seconds);
  if (size >= 0.9995) return formatted("{:.3g} s", seconds);
  if (size >= 0.9995e-3) return formatted("{:.3g} ms", seconds * 1e3);
  if (size >= 0.9995e-6) return formatted("{:.3g} us", seconds * 1e6);
  return formatted("{:.3g} ns", seconds * 1e9);
}

std::string format_utc(Nanos unix_time) {
  const Nanos fraction = ((unix_time % second) + second) % second;
  const std::time_t whole = (unix_time - fraction) / second;
  std::tm parts{};
  gmtime_r(&whole, &parts);
  return formatted("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", parts.tm_year + 1900, parts.tm_mon + 1,
                   parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec, fraction / millisecond);
}

}  // namespace wattline
