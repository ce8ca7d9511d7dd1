#include "formats/table/header.hpp"

#include <algorithm>

#include "formats/text/characters.hpp"
#include "formats/text/dates.hpp"
#include "formats/text/units.hpp"

namespace wattline::formats {
namespace {

std::string key_of(std::string_view name) {
  std::string key;
  bool word_ended = false;
  for (const char c : to_lower(name)) {
    const bool in_word = is_letter(c) || is_digit(c);
    if (in_word && word_ended && !key.empty()) key += '_';
    if (in_word) key += c;
    word_ended = !in_word;
  }
  return key;
}

bool is_unit(std::string_view text) {
  return unit_named(text) || unit_named(to_lower(text)) || time_unit_named(text);
}

std::string_view without_brackets(std::string_view text) {
  const bool bracketed = text.size() >= 2 && (text.starts_with('[') || text.starts_with('('));
  return bracketed ? trim(text.substr(1, text.size() - 2)) : text;
}

Column column_from(std::string_view cell) {
  while (cell.starts_with('#')) cell = trim(cell.substr(1));
  const auto bracket = cell.find_last_of("[(");
  if (bracket != std::string_view::npos && (cell.ends_with(']') || cell.ends_with(')'))) {
    const auto name = trim(cell.substr(0, bracket));
    return {std::string(name), key_of(name), std::string(without_brackets(cell.substr(bracket)))};
  }
  const auto last_word = cell.find_last_of("_ -./");
  // "power_min" is a minimum, not minutes.
  if (last_word != std::string_view::npos && is_unit(cell.substr(last_word + 1)) &&
      !key_of(cell).ends_with("power_min")) {
    return {std::string(cell), key_of(cell.substr(0, last_word)), std::string(cell.substr(last_word + 1))};
  }
  return {std::string(cell), key_of(cell), is_unit(cell) && cell.size() > 2 ? std::string(cell) : ""};
}

}  // namespace

bool Column::answers_to(std::string_view text) const {
  const std::string wanted = key_of(text);
  return !wanted.empty() && (wanted == key || wanted == key_of(key + " " + unit));
}

std::optional<std::size_t> Header::find(std::initializer_list<std::string_view> keys) const {
  for (const auto key : keys) {
    const auto found = std::ranges::find(columns, key, &Column::key);
    if (found != columns.end()) return static_cast<std::size_t>(found - columns.begin());
  }
  return std::nullopt;
}

std::string Header::names() const {
  constexpr std::size_t most = 20;
  std::vector<std::string> names;
  for (const auto& column : std::span(columns).first(std::min(most, columns.size()))) {
    names.push_back(excerpt(column.name));
  }
  if (columns.size() > most) names.emplace_back("...");
  return join(names, ", ");
}

Header header_from(std::span<const std::string_view> cells) {
  while (!cells.empty() && cells.back().empty()) cells = cells.first(cells.size() - 1);
  Header header;
  for (const auto cell : cells) header.columns.push_back(column_from(cell));
  header.stamped = cells.size() > 1 && std::ranges::none_of(cells.subspan(1), starts_with_digit) &&
                   stamp_in(cells.front());
  if (header.stamped) header.columns.front() = {"timestamp", "timestamp", ""};
  return header;
}

bool adopt_units_row(Header& header, std::span<const std::string_view> cells) {
  const auto holds_unit = [](std::string_view cell) { return is_unit(without_brackets(cell)); };
  if (std::ranges::any_of(cells, has_digit) || std::ranges::none_of(cells, holds_unit)) return false;
  for (std::size_t index = 0; index < std::min(cells.size(), header.columns.size()); ++index) {
    auto& unit = header.columns[index].unit;
    if (unit.empty() && holds_unit(cells[index])) unit = without_brackets(cells[index]);
  }
  return true;
}

}  // namespace wattline::formats
