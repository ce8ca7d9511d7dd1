#include "formats/power/bare_watts.hpp"

#include <algorithm>
#include <span>
#include <string>

#include "base/error.hpp"
#include "base/formatted.hpp"
#include "formats/limits.hpp"
#include "formats/text/characters.hpp"

namespace wattline::formats {
namespace {

using Lines = std::span<const std::string_view>;

std::string_view number_of(std::string_view line) {
  line = trim(line);
  return line.ends_with('W') ? trim(line.substr(0, line.size() - 1)) : line;
}
bool has_point_form(std::string_view line) {
  return parse_double(number_of(line)).has_value();
}
bool has_comma_form(std::string_view line) {
  std::string number(number_of(line));
  if (!contains(number, ",")) return false;
  std::ranges::replace(number, ',', '.');
  return parse_double(number).has_value();
}
bool is_number(std::string_view line) {
  return has_point_form(line) || has_comma_form(line);
}
bool has_unit(std::string_view line) {
  return is_number(line) && trim(line).ends_with('W');
}
bool has_two_decimals(std::string_view line) {
  const auto number = number_of(line);
  return is_number(line) && number.size() > 3 && number.find_first_of(".,") == number.size() - 3;
}
bool is_blank(std::string_view line) {
  return trim(line).empty();
}

bool mostly(Lines rows, bool (*test)(std::string_view)) {
  const auto filled = std::ssize(rows) - std::ranges::count_if(rows, is_blank);
  return std::ranges::count_if(rows, test) * 3 >= filled * 2;
}

/// "28,44" may be two columns, but no whole number is written as in "28,05".
bool commas_are_decimal(Lines rows, const LineReader& lines, const ImportOptions& options) {
  if (options.table.decimal_mark != DecimalMark::unknown)
    return options.table.decimal_mark == DecimalMark::comma;
  if (!mostly(rows, has_two_decimals)) return false;
  if (std::ranges::any_of(rows, [](auto row) { return has_two_decimals(row) && contains(row, ",0"); }))
    return true;
  throw Error::in_file(lines.file(),
                       "the table has no header, and its commas may be decimal marks or separators",
                       "give --decimal comma, or name all its columns with --header, such as time_s,power_w");
}

}  // namespace

std::optional<BareWatts> find_bare_watts(const LineReader& lines, const ImportOptions& options) {
  const auto head = lines.head_lines();
  const auto first = std::ranges::find_if(head, [](std::string_view line) {
    return !is_blank(line) && (is_number(line) || is_placeholder(trim(line)));
  });
  const auto titles = Lines(head).first(static_cast<std::size_t>(first - head.begin()));
  const auto rows = Lines(head).subspan(titles.size());
  if (rows.empty() || titles.size() > limits::most_title_lines || !mostly(rows, is_number))
    return std::nullopt;
  BareWatts found{.layout = {.header = {{Column{"power", "power", "W"}}},
                             .header_line = titles.size(),
                             .decimal_mark = DecimalMark::point}};
  if (!std::ranges::all_of(titles, is_blank) && !mostly(rows, has_unit)) {
    // Words right above the numbers are the header of something else, such as temperatures.
    if (!is_blank(titles.back()) || !mostly(rows, has_two_decimals)) return std::nullopt;
    if (!options.log.column_unit) {
      found.warnings.push_back(
          {"assumed-unit",
           formatted("{}: the bare numbers below its title are taken as watts; if they are not, "
                     "give --column-unit",
                     lines.file())});
    }
  }
  if (mostly(rows, has_point_form)) return found;
  if (options.log.header || !commas_are_decimal(rows, lines, options)) return std::nullopt;
  found.layout.separator = ';';
  found.layout.decimal_mark = DecimalMark::comma;
  return found;
}

}  // namespace wattline::formats
