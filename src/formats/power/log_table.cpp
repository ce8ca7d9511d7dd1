#include "formats/power/log_table.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "base/formatted.hpp"
#include "formats/text/characters.hpp"

namespace wattline::formats {
namespace {

std::optional<TableLayout> with_given_header(const LineReader& lines, std::string_view names,
                                             const HeaderTest& is_header, const TableHints& hints) {
  auto cells = split(names, ',');
  for (auto& cell : cells) cell = trim(cell);
  Header header = header_from(cells);
  if (header.columns.empty() || !is_header(header)) return std::nullopt;
  auto layout = find_rows(lines, header.columns.size(), hints);
  if (!layout) {
    throw Error::in_file(lines.file(),
                         formatted("no row has the {} cells that --header names", header.columns.size()),
                         "name every column, with commas between");
  }
  layout->header = std::move(header);
  return layout;
}

/// As from `while :; do date; rocm-smi --csv; done`: a time stands above the header, and again above a
/// repeat.
bool has_stamp_lines(const LineReader& lines, std::size_t header_line) {
  std::size_t stamps = 0;
  const auto head = lines.head_lines();
  if (header_line == 0 || std::none_of(head.begin(), head.begin() + static_cast<std::ptrdiff_t>(header_line),
                                       [](auto line) { return stamp_in(line).has_value(); }))
    return false;
  for (std::size_t index = header_line; index < head.size(); ++index) {
    if (stamp_in(head[index])) ++stamps;
    if (stamps > 0 && trim(head[index]) == trim(head[header_line - 1])) return true;
  }
  return false;
}

}  // namespace

std::optional<TableLayout> find_log_table(const LineReader& lines, const HeaderTest& is_header,
                                          const ImportOptions& options) {
  const LogHints& hints = options.log;
  auto layout = hints.header ? with_given_header(lines, *hints.header, is_header, options.table)
                             : find_table(lines, is_header, options.table);
  if (!layout) return std::nullopt;
  Header& header = layout->header;
  const auto time = find_time_column(header, options);
  if (!time && hints.time_column) {
    throw Error::in_file(lines.file(), "there is no column " + excerpt(*hints.time_column),
                         "choose one with --time-column: " + header.names());
  }
  if (time && hints.time_unit && header.columns[*time].unit.empty())
    header.columns[*time].unit = *hints.time_unit;
  if (!time && has_stamp_lines(lines, layout->header_line)) {
    layout->stamp_lines = true;
    header.columns.push_back({"timestamp", "timestamp", ""});
  }
  return layout;
}

std::optional<std::size_t> find_time_column(const Header& header, const ImportOptions& options) {
  if (const auto& name = options.log.time_column) {
    const auto named =
        std::ranges::find_if(header.columns, [&](const Column& column) { return column.answers_to(*name); });
    return named == header.columns.end() ? std::nullopt
                                         : std::optional<std::size_t>(named - header.columns.begin());
  }
  return header.find({"time", "timestamp", "time_stamp", "datetime", "date_time", "elapsed", "elapsed_time",
                      "unix_time", "seconds", "t", "date", "ts", "timestamp_utc", "time_utc",
                      "unix_timestamp", "time_of_day"});
}

std::size_t distinct_values(const TableLayout& layout, std::size_t column) {
  std::set<std::string_view> values;
  for (const auto& row : layout.sample) {
    if (column < row.size() && !is_placeholder(row[column])) values.insert(row[column]);
  }
  return values.size();
}

std::optional<Unit> stated_unit(const Column& column, const ImportOptions& options, std::string_view file,
                                std::size_t line) {
  const std::string name = options.log.column_unit.value_or(column.unit);
  const auto unit = unit_named(name);
  if (unit || name.empty()) return unit;
  throw Error::at_line(
      file, line, formatted("the unit {} of {} is unknown or ambiguous", excerpt(name), excerpt(column.name)),
      "give --column-unit W, mW, uW, kW, J, mJ, uJ, kJ, Wh or kWh");
}

ValueColumn KnownField::column(std::size_t position, std::string name, std::optional<Unit> stated) const {
  const bool counter = unit.quantity == Quantity::energy;
  return {.position = position,
          .name = std::move(name),
          .unit = stated && stated->quantity == unit.quantity ? *stated : unit,
          .model = {.window = window},
          .least = counter ? std::numeric_limits<double>::min() : 0,
          .most = most};
}

std::vector<ValueColumn> known_columns(const TableReader& table, std::span<const KnownField> fields,
                                       const ImportOptions& options) {
  std::vector<ValueColumn> values;
  Header candidates;
  for (const KnownField& field : fields) {
    const auto position = table.header().find({field.key});
    if (!position) continue;
    const Column& column = candidates.columns.emplace_back(table.header().columns[*position]);
    if (options.column && !column.answers_to(*options.column)) continue;
    values.push_back(
        field.column(*position, column.name, stated_unit(column, options, table.file(), table.line())));
  }
  if (values.empty()) {
    throw table.error("there is no power column " + excerpt(options.column.value_or("")),
                      "choose one with --column: " + candidates.names());
  }
  return values;
}

bool other_column_is_wanted(const Header& header, std::span<const KnownField> fields,
                            const ImportOptions& options) {
  return options.column && std::ranges::any_of(header.columns, [&](const Column& column) {
           return column.answers_to(*options.column) &&
                  std::ranges::count(fields, column.key, &KnownField::key) == 0;
         });
}

}  // namespace wattline::formats
