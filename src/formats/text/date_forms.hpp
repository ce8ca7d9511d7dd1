#pragma once

#include <optional>
#include <string_view>

#include "base/time.hpp"
#include "formats/hints.hpp"

namespace wattline::formats {

inline constexpr Nanos minute = 60 * second;
inline constexpr Nanos hour = 60 * minute;
inline constexpr Nanos day = 24 * hour;

/// A date with a time of day, as it is written.
struct WrittenDate {
  Nanos minutes = 0;  ///< The wall clock since 1970, down to whole minutes.
  Nanos seconds = 0;
  std::optional<Nanos> zone;
  /// That of its numbers, where it does not start with a four-digit year and names no month.
  DateOrder order = DateOrder::unknown;
  /// Day and month might be the other way round.
  bool ambiguous = false;
  std::string_view before_seconds;
  std::string_view after_seconds;
};

/// Reads ISO 8601, numbers in any order, and English month names as `date` and mail headers write them.
std::optional<WrittenDate> scan_date(std::string_view text, DateOrder order);

/// "13:57:59.791" or "1:57:59 PM", as the time since midnight.
std::optional<Nanos> scan_time_of_day(std::string_view text);

/// "59" or "59.791"
std::optional<Nanos> scan_seconds(std::string_view text);

}  // namespace wattline::formats
