#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.hpp"

namespace wattline::formats {

/// Reads the dates of one input: year first with any of `-/.`, or day first with points, then a time of day
/// and perhaps a zone.
class DateReader {
 public:
  /// `utc_offset` is for dates without a zone. Unset means local time.
  explicit DateReader(std::optional<Nanos> utc_offset);

  /// Unix time.
  std::optional<Nanos> read(std::string_view text);

  /// The offset that the first date without a zone was given; unset if there was no such date.
  std::optional<Nanos> assumed_offset() const { return assumed_offset_; }
  /// A local date fell in the hour that summer time repeats or skips.
  bool met_clock_change() const { return met_clock_change_; }

 private:
  Nanos local_offset(Nanos wall_clock);

  std::optional<Nanos> utc_offset_;
  std::optional<Nanos> assumed_offset_;
  std::optional<Nanos> previous_;
  bool met_clock_change_ = false;

  // The offsets that the last wall-clock quarter of an hour can have. They differ where it occurs twice.
  std::optional<std::int64_t> cached_quarter_;
  Nanos first_offset_ = 0;
  Nanos second_offset_ = 0;
};

/// The key under which a recording keeps `assumed_offset` among its properties.
inline constexpr const char* assumed_offset_property = "assumed_utc_offset";

/// "+01:00"
std::string format_utc_offset(Nanos offset);

}  // namespace wattline::formats
