#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "formats/power/power_log.hpp"
#include "formats/table/table_reader.hpp"

namespace wattline::formats {

/// `find_table` for a power log: it also heeds --header and --time-unit, and times on lines of their own.
std::optional<TableLayout> find_log_table(const LineReader& lines, const HeaderTest& is_header,
                                          const ImportOptions& options);

/// The time column under any of its usual names, or the one that the user named.
std::optional<std::size_t> find_time_column(const Header& header, const ImportOptions& options);

/// How many different values a column has in the layout's sample.
std::size_t distinct_values(const TableLayout& layout, std::size_t column);

/// The unit that the user or the header gives a column, if any. Throws for one that is unknown.
std::optional<Unit> stated_unit(const Column& column, const ImportOptions& options, std::string_view file,
                                std::size_t line);

/// A reading that a tool logs under a name of its own.
struct KnownField {
  std::string_view key;
  Unit unit;
  std::optional<Nanos> window;
  double most = 1e30;

  /// A counter at zero has not been read yet, since these count from the driver's start.
  ValueColumn column(std::size_t position, std::string name, std::optional<Unit> stated) const;
};

/// The first column of each of these fields, or the one that --column names. Throws if there is none.
std::vector<ValueColumn> known_columns(const TableReader& table, std::span<const KnownField> fields,
                                       const ImportOptions& options);

/// Whether --column names a column that is none of these fields, which makes the file a plain table.
bool other_column_is_wanted(const Header& header, std::span<const KnownField> fields,
                            const ImportOptions& options);

}  // namespace wattline::formats
