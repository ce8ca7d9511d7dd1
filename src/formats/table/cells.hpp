#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace wattline::formats {

/// Splits a row into trimmed cells, undoing quotes in place. If a quoted cell is still open at the end, it
/// changes nothing and returns false. A space as the separator stands for any run of spaces and tabs.
bool split_cells(std::span<char> row, char separator, std::vector<std::string_view>& cells);

}  // namespace wattline::formats
