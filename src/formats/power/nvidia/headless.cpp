#include "formats/power/nvidia/headless.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/formatted.hpp"
#include "formats/power/log_table.hpp"
#include "formats/text/characters.hpp"

namespace wattline::formats {
namespace {

using CellTest = bool (*)(std::string_view);

bool is_time(std::string_view cell) {
  return stamp_in(cell).has_value();
}
bool is_uuid(std::string_view cell) {
  return cell.starts_with("GPU-");
}
bool is_bus_id(std::string_view cell) {
  return std::ranges::count(cell, ':') == 2 && cell.size() >= 12 && cell[cell.size() - 2] == '.' &&
         cell.starts_with("0000");
}
bool is_model(std::string_view cell) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"NVIDIA ", "Tesla ", "GeForce ", "Quadro ", "TITAN ", "A100"},
      [&](auto brand) { return cell.starts_with(brand); });
}
bool is_watts(std::string_view cell) {
  return cell.ends_with(" W") && starts_with_digit(cell);
}
/// With `nounits`, only watts have two decimals.
bool has_two_decimals(std::string_view cell) {
  return cell.size() >= 4 && cell.size() <= 7 && cell[cell.size() - 3] == '.' && parse_double(cell);
}
bool is_nvidia_date(std::string_view cell) {
  return cell.size() == 23 && cell[4] == '/' && cell[19] == '.';
}

std::vector<std::size_t> columns_where(const TableLayout& layout, CellTest test) {
  std::vector<std::size_t> found;
  for (std::size_t column = 0; column < layout.header.columns.size(); ++column) {
    const auto passing =
        std::ranges::count_if(layout.sample, [&](const auto& row) { return test(row[column]); });
    if (passing * 2 > std::ssize(layout.sample)) found.push_back(column);
  }
  return found;
}

/// Small whole numbers that rise through a round of rows, and come again in every round.
bool is_index(const TableLayout& layout, std::size_t column) {
  constexpr std::int64_t highest_index = 15;
  const std::size_t count = distinct_values(layout, column);
  const auto& rows = layout.sample;
  if (count < 2 || rows.size() < 2 * count) return false;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const auto index = parse_integer(rows[row][column]);
    if (!index || *index > highest_index || rows[row][column] != rows[row % count][column]) return false;
    if (row % count > 0 && index <= parse_integer(rows[row - 1][column])) return false;
  }
  return true;
}

/// A limit stays as it is, and is a whole number of watts.
std::size_t choose_power(const TableLayout& layout, std::vector<std::size_t> candidates,
                         std::string_view file) {
  if (candidates.size() == 1) return candidates.front();
  std::erase_if(candidates, [&](std::size_t column) {
    return std::ranges::all_of(layout.sample,
                               [&](const auto& row) {
                                 return contains(row[column], ".00") || is_placeholder(row[column]);
                               }) &&
           distinct_values(layout, column) <= 2;
  });
  // Before Ampere, power.draw and power.draw.instant are the same.
  const auto agree = [&](const auto& row) {
    return std::ranges::all_of(candidates,
                               [&](std::size_t column) { return row[column] == row[candidates.front()]; });
  };
  if (!candidates.empty() &&
      std::ranges::count_if(layout.sample, agree) * 10 >= std::ssize(layout.sample) * 9)
    return candidates.front();
  throw Error::at_line(
      file, layout.header_line + 1, "the log has no header, and more than one column may be the power drawn",
      "name all columns with --header, as in --query-gpu: --header timestamp,index,power.draw,power.limit");
}

}  // namespace

std::optional<TableLayout> infer_nvidia_columns(const LineReader& lines, const TableHints& hints) {
  auto layout = find_rows(lines, 0, hints);
  if (!layout) return std::nullopt;
  // A line of words above the rows is the header of something else.
  const auto head = lines.head_lines();
  const auto is_title = [&](std::string_view line) {
    return !line.starts_with('#') && line.find(layout->separator) != std::string_view::npos;
  };
  if (std::ranges::any_of(std::span(head).first(layout->header_line), is_title)) return std::nullopt;
  if (std::ranges::none_of(layout->first_row, [](const auto& cell) {
        return is_watts(cell) || has_two_decimals(cell) || is_placeholder(cell);
      }))
    return std::nullopt;

  auto& columns = layout->header.columns;
  for (Column& column : columns) column = {"-", "", ""};
  const auto name = [&](CellTest test, const char* written, const char* key) {
    const auto found = columns_where(*layout, test);
    if (!found.empty()) columns[found.front()] = {written, key, ""};
    return !found.empty();
  };
  name(is_time, "timestamp", "timestamp");
  bool of_nvidia = !columns_where(*layout, is_nvidia_date).empty();
  of_nvidia |= name(is_uuid, "uuid", "uuid");
  of_nvidia |= name(is_bus_id, "pci.bus_id", "pci_bus_id");
  of_nvidia |= name(is_model, "name", "name");
  auto powers = columns_where(*layout, is_watts);
  if (powers.empty() && of_nvidia) powers = columns_where(*layout, has_two_decimals);
  if (powers.empty()) return std::nullopt;
  columns[choose_power(*layout, std::move(powers), lines.file())] = {"power.draw", "power_draw", "W"};
  for (std::size_t column = 0; column < columns.size() && !layout->header.find({"index"}); ++column) {
    if (is_index(*layout, column)) columns[column] = {"index", "index", ""};
  }
  return layout;
}

}  // namespace wattline::formats
