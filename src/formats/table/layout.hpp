#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/table/header.hpp"
#include "formats/table/numbers.hpp"
#include "formats/text/line_reader.hpp"

namespace wattline::formats {

/// Tells a format's header from titles and data.
using HeaderTest = std::function<bool(const Header&)>;

/// Sees each line's cells first, and may change them. False for a line that is the tool's own remark.
using RowMender = std::function<bool(std::vector<std::string_view>&)>;

/// How a table is written, as far as its first lines show.
struct TableLayout {
  Header header;
  std::size_t header_line = 0;  ///< Zero for a table without one.
  char separator = ',';         ///< A space stands for any run of spaces and tabs.
  DecimalMark decimal_mark = DecimalMark::unknown;
  HeaderTest is_header;
  std::vector<std::string> first_row;            ///< The first one that has a cell for each column.
  std::vector<std::vector<std::string>> sample;  ///< The first few hundred such rows.
  DateOrder date_order = DateOrder::unknown;
  /// The last column is not in the rows: it is the time on a line of its own above each repeat of the header.
  bool stamp_lines = false;
  RowMender mend_row;
};

/// Looks for a header that passes the test among the first lines. It consumes nothing.
std::optional<TableLayout> find_table(const LineReader& lines, const HeaderTest& is_header,
                                      const TableHints& hints = {});

/// The layout of a table whose first row of data has `width` cells, or two or more if that is zero. Lines
/// above that row are titles. The header has that many nameless columns.
std::optional<TableLayout> find_rows(const LineReader& lines, std::size_t width, const TableHints& hints);

}  // namespace wattline::formats
