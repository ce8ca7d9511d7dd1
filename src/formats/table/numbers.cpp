#include "formats/table/numbers.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "formats/text/characters.hpp"

namespace wattline::formats {
namespace {

constexpr std::string_view minus_sign = "\u2212";
constexpr std::array<std::string_view, 5> group_spaces{" ", "'", "\u00a0", "\u202f", "\u2019"};

std::size_t group_space_at(std::string_view text) {
  for (const auto space : group_spaces) {
    if (text.size() > space.size() && text.starts_with(space) && is_digit(text[space.size()])) {
      return space.size();
    }
  }
  return 0;
}

/// The length of an exponent such as "e+03" at the start of `text`.
std::size_t exponent_at(std::string_view text) {
  if (text.size() < 2 || (text[0] != 'e' && text[0] != 'E')) return 0;
  const std::size_t first = text[1] == '+' || text[1] == '-' ? 2 : 1;
  std::size_t length = first;
  while (length < text.size() && is_digit(text[length])) ++length;
  return length > first ? length : 0;
}

/// Whether `digits` is in groups of three behind a first group, as in "12,345,678".
bool is_grouped(std::string_view digits, char separator) {
  const auto first = digits.find(separator);
  if (first == 0 || first > 3 || digits[0] == '0' || (digits.size() - first) % 4 != 0) return false;
  for (std::size_t at = 0; at < digits.size(); ++at) {
    const bool wants_separator = at >= first && (at - first) % 4 == 0;
    if (wants_separator ? digits[at] != separator : !is_digit(digits[at])) return false;
  }
  return true;
}

DecimalMark mark_of(std::string_view digits) {
  const auto last = digits.find_last_of(".,");
  if (last == std::string_view::npos) return DecimalMark::unknown;
  const bool comma = digits[last] == ',';
  const bool repeated = digits.find(digits[last]) != last;
  if (is_grouped(digits, digits[last]) != repeated) return DecimalMark::unknown;
  return comma != repeated ? DecimalMark::comma : DecimalMark::point;
}

/// Rewrites a number with grouping or a decimal comma. False if its groups are not thousands.
bool remove_grouping(std::string& digits, DecimalMark mark) {
  const auto decimal = digits.find(mark == DecimalMark::comma ? ',' : '.');
  const auto whole = std::string_view(digits).substr(0, decimal);
  const auto first = whole.find_first_of("., ");
  if (decimal != std::string::npos && digits.find_first_of("., ", decimal + 1) != std::string::npos) {
    return false;
  }
  if (first != std::string_view::npos && !is_grouped(whole, whole[first])) return false;
  const char separator = first == std::string_view::npos ? ' ' : whole[first];
  std::erase(digits, separator);
  std::ranges::replace(digits, ',', '.');
  return true;
}

std::string_view unit_in(std::string_view rest) {
  if (rest.starts_with("\u00a0")) rest.remove_prefix(2);
  while (rest.starts_with(' ')) rest.remove_prefix(1);
  return rest;
}

std::optional<NumberText> split_spelled_number(std::string_view cell, DecimalMark mark, std::string& digits) {
  const bool negative = cell.starts_with('-') || cell.starts_with(minus_sign);
  if (negative || cell.starts_with('+'))
    cell.remove_prefix(cell.starts_with(minus_sign) ? minus_sign.size() : 1);
  digits.clear();
  while (!cell.empty()) {
    const std::size_t space = digits.empty() ? 0 : group_space_at(cell);
    if (space == 0 && !is_digit(cell[0]) && cell[0] != '.' && cell[0] != ',') break;
    digits += space > 0 ? ' ' : cell[0];
    cell.remove_prefix(std::max<std::size_t>(space, 1));
  }
  if (!has_digit(digits)) return std::nullopt;
  if (const auto own = mark_of(digits); own != DecimalMark::unknown) mark = own;
  const bool ambiguous = mark == DecimalMark::unknown && is_grouped(digits, ',');
  if (!remove_grouping(digits, mark)) return std::nullopt;
  if (negative) digits.insert(digits.begin(), '-');
  const std::size_t exponent = exponent_at(cell);
  digits += cell.substr(0, exponent);
  return NumberText{digits, unit_in(cell.substr(exponent)), ambiguous};
}

}  // namespace

DecimalMark decimal_mark_shown_by(std::string_view cell) {
  if (cell.starts_with('-')) cell.remove_prefix(1);
  const auto length = std::min(cell.find_first_not_of("0123456789.,"), cell.size());
  const bool only_a_unit_follows = !has_digit(cell.substr(length));
  return has_digit(cell) && only_a_unit_follows ? mark_of(cell.substr(0, length)) : DecimalMark::unknown;
}

std::optional<NumberText> split_number(std::string_view cell, DecimalMark mark, std::string& storage) {
  std::size_t length = 0;
  int points = 0;
  for (; length < cell.size() && (is_digit(cell[length]) || cell[length] == '.'); ++length) {
    points += cell[length] == '.' ? 1 : 0;
  }
  const auto unit = unit_in(cell.substr(length));
  const bool plain = length > 0 && is_digit(cell[0]) && points <= (mark == DecimalMark::comma ? 0 : 1) &&
                     (unit.empty() || (is_letter(unit[0]) && exponent_at(unit) == 0));
  if (plain) return NumberText{cell.substr(0, length), unit};
  return split_spelled_number(cell, mark, storage);
}

std::optional<Nanos> exact_time(std::string_view digits, Nanos unit) {
  constexpr double limit = 4.5e18;  // So that the difference of two times cannot overflow.
  const auto value = parse_double(digits);
  const double rounded = value.value_or(limit) * static_cast<double>(unit);
  if (std::abs(rounded) >= limit) return std::nullopt;
  if (digits.find_first_of("eE") != std::string_view::npos) return std::llround(rounded);

  const auto point = std::min(digits.find('.'), digits.size());
  const Nanos whole = parse_integer(digits.substr(0, point)).value_or(0) * unit;
  const double fraction = parse_double(digits.substr(point)).value_or(0) * static_cast<double>(unit);
  return whole + std::llround(digits.starts_with('-') ? -fraction : fraction);
}

}  // namespace wattline::formats
