#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "formats/table/table_reader.hpp"
#include "formats/text/dates.hpp"

namespace wattline::formats {

/// Times from 2001 on are taken for Unix time. No other clock has run that long.
inline constexpr Nanos earliest_unix_time = 1'000'000'000 * second;

inline constexpr std::string_view time_forms = "write seconds, or dates as 2026-01-31 12:00:00.250";

/// Reads cells that hold a number of seconds (or of the unit given in the cell or its header), or a date.
class TimeReader {
 public:
  /// `bare_unit` is the unit of a number that states none. Without it, only Unix times are understood.
  TimeReader(TableReader& table, std::optional<Nanos> utc_offset, std::optional<Nanos> bare_unit);

  std::optional<Nanos> read(std::size_t column);

  const DateReader& dates() const { return dates_; }
  /// Adds what is doubtful about the dates that were read.
  void finish(Warnings& warnings) const;

 private:
  std::optional<Nanos> read_number(std::size_t column);
  Nanos unit_of_bare(const NumberText& number, std::size_t column) const;

  TableReader& table_;
  DateReader dates_;
  std::optional<Nanos> bare_unit_;
  std::vector<std::optional<Nanos>> header_units_;
};

}  // namespace wattline::formats
