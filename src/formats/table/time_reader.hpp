#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/table/table_reader.hpp"
#include "formats/text/dates.hpp"

namespace wattline::formats {

inline constexpr std::string_view time_forms = "write seconds, or dates as 2026-01-31 12:00:00.250";

/// Reads cells that hold a number of seconds (or of the unit given in the cell or its header), a date or a
/// time of day. The last takes its day from a column `date`, if there is one.
class TimeReader {
 public:
  /// `bare_unit` is the unit of a number that states none. Without it, only Unix times are understood.
  TimeReader(TableReader& table, std::optional<Nanos> utc_offset, std::optional<Nanos> bare_unit);

  std::optional<Nanos> read(std::size_t column);
  /// The same for the rows of a long log, where handing back an optional is a tenth of the time.
  bool read(std::size_t column, Nanos& time) {
    if (dates_.read_in_same_minute(table_.cell(column), time)) return true;
    const auto found = read(column);
    time = found.value_or(0);
    return found.has_value();
  }

  const DateReader& dates() const { return dates_; }
  /// Adds what is doubtful about the dates that were read.
  void finish(Warnings& warnings) const;

 private:
  std::optional<Nanos> read_date(std::size_t column);
  std::optional<Nanos> read_number(std::size_t column);
  Nanos unit_of_bare(const NumberText& number, std::size_t column) const;

  TableReader& table_;
  DateReader dates_;
  std::optional<Nanos> bare_unit_;
  std::vector<std::optional<Nanos>> header_units_;
  std::optional<std::size_t> date_column_;
  std::string joined_date_;
};

}  // namespace wattline::formats
