#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "formats/table/header.hpp"
#include "formats/table/numbers.hpp"
#include "formats/text/line_reader.hpp"

namespace wattline::formats {

/// Tells a format's header from titles and data.
using HeaderTest = std::function<bool(const Header&)>;

/// How a table is written, as far as its first lines show.
struct TableLayout {
  Header header;
  std::size_t header_line = 0;  ///< Zero for a table without one.
  char separator = ',';
  DecimalMark decimal_mark = DecimalMark::unknown;
  HeaderTest is_header;
  std::vector<std::string> first_row;  ///< The first one that has a cell for each column.
};

/// Looks for a header that passes the test among the first lines. It consumes nothing.
std::optional<TableLayout> find_table(const LineReader& lines, const HeaderTest& is_header);

}  // namespace wattline::formats
