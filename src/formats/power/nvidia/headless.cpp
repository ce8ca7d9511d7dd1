#include "formats/power/nvidia/headless.hpp"

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/formatted.hpp"
#include "formats/limits.hpp"
#include "formats/power/device_column.hpp"
#include "formats/power/log_table.hpp"
#include "formats/table/cells.hpp"
#include "formats/text/characters.hpp"

namespace wattline::formats {
namespace {

/// A draw may stand still for this many rows.
constexpr std::size_t most_still_rows = 50;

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
  return cell.size() >= 4 && cell.size() <= 7 && cell.find_first_of(".,") == cell.size() - 3 &&
         std::ranges::count_if(cell, is_digit) + 1 == std::ssize(cell);
}
bool is_nvidia_date(std::string_view cell) {
  return cell.size() == 23 && cell[4] == '/' && (cell[19] == '.' || cell[19] == ',');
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

/// Those with a reading, however many of their reads failed.
std::vector<std::size_t> columns_of_readings(const TableLayout& layout, CellTest test) {
  std::vector<std::size_t> found;
  for (std::size_t column = 0; column < layout.header.columns.size(); ++column) {
    const auto passing =
        std::ranges::count_if(layout.sample, [&](const auto& row) { return test(row[column]); });
    const auto failed =
        std::ranges::count_if(layout.sample, [&](const auto& row) { return is_placeholder(row[column]); });
    if (passing > 0 && (passing + failed) * 2 > std::ssize(layout.sample)) found.push_back(column);
  }
  return found;
}

std::vector<std::string> cells_of(std::string_view line, char separator) {
  std::string text(line);
  std::vector<std::string_view> cells;
  if (line.starts_with('#') || !split_cells(text, separator, cells)) return {};
  return {cells.begin(), cells.end()};
}

std::size_t filled_width(const std::vector<std::string>& cells) {
  std::size_t width = cells.size();
  while (width > 0 && cells[width - 1].empty()) --width;
  return width;
}

bool has_number(const std::vector<std::string>& cells) {
  return std::ranges::any_of(cells, [](const auto& cell) { return starts_with_digit(cell); });
}

/// Takes the sample and the decimal mark. False unless most lines are rows of the layout's width.
bool study_rows(std::span<const std::string_view> lines, TableLayout& layout) {
  constexpr std::size_t most_sampled = 512;
  std::size_t others = 0;
  bool points = false;
  bool commas = false;
  for (const auto line : lines.first(std::min(lines.size(), most_sampled))) {
    auto cells = cells_of(line, layout.separator);
    if (!has_number(cells)) continue;
    if (cells.size() < layout.header.columns.size() || filled_width(cells) > layout.header.columns.size()) {
      ++others;
      continue;
    }
    for (const auto& cell : cells) {
      points = points || decimal_mark_shown_by(cell) == DecimalMark::point;
      commas = commas || decimal_mark_shown_by(cell) == DecimalMark::comma;
    }
    layout.sample.push_back(std::move(cells));
  }
  if (points != commas) layout.decimal_mark = points ? DecimalMark::point : DecimalMark::comma;
  return layout.sample.size() >= others;
}

/// The rows start at the first line that has a cell like a power and is as wide as most that follow.
std::optional<TableLayout> find_rows_below_titles(std::span<const std::string_view> head) {
  constexpr int most_tries = 8;
  const auto is_like_power = [](const std::string& cell) {
    return is_watts(cell) || has_two_decimals(cell) || (!cell.empty() && is_placeholder(cell));
  };
  int tries = 0;
  for (std::size_t line = 0; line < std::min(head.size(), limits::most_title_lines + 1); ++line) {
    // A comma may be a decimal mark, so it comes after the others.
    for (const char separator : {';', '\t', '|', ','}) {
      TableLayout layout{
          .header_line = line, .separator = separator, .first_row = cells_of(head[line], separator)};
      const std::size_t width = filled_width(layout.first_row);
      if (width < 2 || !has_number(layout.first_row) || std::ranges::none_of(layout.first_row, is_like_power))
        continue;
      if (++tries > most_tries) return std::nullopt;
      layout.header.columns.resize(width);
      if (!study_rows(head.subspan(line), layout)) continue;
      // A word for each column is the header of something else.
      const auto is_header = [&](std::string_view above) {
        const auto cells = cells_of(above, separator);
        return filled_width(cells) >= width && !has_number(cells);
      };
      if (std::ranges::any_of(head.first(line), is_header)) return std::nullopt;
      return layout;
    }
  }
  return std::nullopt;
}

/// A limit stays as it is, and is a whole number of watts or, rarely, a half. GPUs may each have their own.
bool is_like_limit(const TableLayout& layout, std::size_t column) {
  const bool long_log = layout.sample.size() > most_still_rows;
  const auto is_round = [&](const auto& row) {
    const auto has = [&](const char* decimals) { return contains(row[column], decimals); };
    return has(".00") || has(",00") || (long_log && (has(".50") || has(",50"))) ||
           is_placeholder(row[column]);
  };
  const std::size_t most_values = std::clamp<std::size_t>(layout.sample.size() / 10, 2, 4);
  return std::ranges::all_of(layout.sample, is_round) && distinct_values(layout, column) <= most_values;
}

std::size_t choose_power(const TableLayout& layout, std::vector<std::size_t> candidates,
                         std::string_view file) {
  constexpr std::string_view remedy =
      "name all columns with --header, as in --query-gpu: --header timestamp,index,power.draw,power.limit";
  // A column of failed reads may be the real draw.
  if (candidates.size() == 1 && layout.sample.size() <= most_still_rows &&
      columns_where(layout, is_placeholder).empty())
    return candidates.front();
  std::erase_if(candidates, [&](std::size_t column) { return is_like_limit(layout, column); });
  if (candidates.empty()) {
    throw Error::at_line(file, layout.header_line + 1,
                         "the log has no header, and its watts stand still like a limit, not the power drawn",
                         remedy);
  }
  // Before Ampere, power.draw and power.draw.instant are the same.
  const auto agree = [&](const auto& row) {
    return std::ranges::all_of(candidates,
                               [&](std::size_t column) { return row[column] == row[candidates.front()]; });
  };
  if (std::ranges::count_if(layout.sample, agree) * 10 >= std::ssize(layout.sample) * 9)
    return candidates.front();
  throw Error::at_line(file, layout.header_line + 1,
                       "the log has no header, and more than one column may be the power drawn", remedy);
}

}  // namespace

std::optional<TableLayout> infer_nvidia_columns(const LineReader& lines, const TableHints& hints) {
  auto layout = find_rows_below_titles(lines.head_lines());
  if (!layout) return std::nullopt;
  if (hints.decimal_mark != DecimalMark::unknown) layout->decimal_mark = hints.decimal_mark;
  layout->date_order = hints.date_order;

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
  auto powers = columns_of_readings(*layout, is_watts);
  if (powers.empty() && of_nvidia) powers = columns_of_readings(*layout, has_two_decimals);
  if (powers.empty()) return std::nullopt;
  columns[choose_power(*layout, std::move(powers), lines.file())] = {"power.draw", "power_draw", "W"};
  for (std::size_t column = 0; column < columns.size() && !layout->header.find({"index"}); ++column) {
    if (indices_in_turn(*layout, column) > 0) columns[column] = {"index", "index", ""};
  }
  return layout;
}

}  // namespace wattline::formats
