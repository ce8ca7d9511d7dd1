#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.hpp"
#include "formats/hints.hpp"
#include "model/warning.hpp"

namespace wattline::formats {

/// Times from 2001 on are taken for Unix time. No other clock has run that long.
inline constexpr Nanos earliest_unix_time = 1'000'000'000 * second;

/// Reads the dates of one input, in the order of its rows.
class DateReader {
 public:
  /// `utc_offset` is for dates without a zone. Unset means local time.
  explicit DateReader(std::optional<Nanos> utc_offset, DateOrder order = DateOrder::unknown);

  /// A date with a time of day, as Unix time.
  std::optional<Nanos> read(std::string_view text);
  /// The quick way for a date of the same minute as the last, that ends in milliseconds. False for others.
  bool read_in_same_minute(std::string_view text, Nanos& time);
  /// As `read`, or a bare time of day as the time since the midnight before the first.
  std::optional<Nanos> read_clock(std::string_view text);

  /// The last text was not read because its day and month may be either way round.
  bool order_is_open() const { return order_is_open_; }
  /// The offset that the first date without a zone was given; unset if there was no such date.
  std::optional<Nanos> assumed_offset() const { return assumed_offset_; }
  /// Tells of summer time and midnight, where they decided how rows were placed.
  void add_warnings(std::string_view file, Warnings& warnings) const;

 private:
  /// The last date but for its seconds, which most rows share with the one before.
  struct Minute {
    std::string before_seconds;
    std::string after_seconds;
    Nanos wall_clock = 0;
    std::optional<Nanos> zone;
  };

  Nanos unix_time(Nanos seconds);
  Nanos local_offset(Nanos wall_clock);

  std::optional<Nanos> utc_offset_;
  DateOrder order_;
  bool order_is_open_ = false;
  Minute minute_;
  std::optional<Nanos> assumed_offset_;
  std::optional<Nanos> previous_;
  bool met_clock_change_ = false;
  std::optional<Nanos> previous_time_of_day_;
  int midnights_ = 0;

  // The offsets that the last wall-clock quarter of an hour can have. They differ where it occurs twice.
  std::optional<std::int64_t> cached_quarter_;
  Nanos first_offset_ = 0;
  Nanos second_offset_ = 0;
};

inline constexpr std::string_view open_date_order_remedy = "give --date-order dmy, mdy or ymd";

/// Seconds, or milli-, micro- or nanoseconds: the unit in which `value` is a Unix time of this era.
std::optional<Nanos> unix_time_unit(double value);

/// The date, time of day or Unix time that is all that `line` says, as scripts write it above a tool's
/// output.
std::optional<std::string_view> stamp_in(std::string_view line);

/// The key under which a recording keeps `assumed_offset` among its properties.
inline constexpr const char* assumed_offset_property = "assumed_utc_offset";

/// "+01:00"
std::string format_utc_offset(Nanos offset);

}  // namespace wattline::formats
