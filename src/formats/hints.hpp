#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace wattline::formats {

enum class DecimalMark { unknown, point, comma };
enum class DateOrder { unknown, day_first, month_first, year_first };

/// What the user says of any table, where the file leaves it open.
struct TableHints {
  DecimalMark decimal_mark = DecimalMark::unknown;
  DateOrder date_order = DateOrder::unknown;
};

/// The same for a power log.
struct LogHints {
  std::optional<std::string> header;  ///< The names of all columns, with commas between.
  std::optional<std::string> time_column;
  std::optional<std::string> time_unit;
  std::optional<std::string> column_unit;  ///< Of the power or energy.
  std::optional<std::size_t> devices;      ///< How many take turns in rows that name none.
  /// Nothing will be placed on the readings, so those of a very long log may be merged.
  bool totals_only = false;
};

}  // namespace wattline::formats
