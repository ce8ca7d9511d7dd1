#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.hpp"
#include "formats/hints.hpp"

namespace wattline::formats {

/// The decimal mark that a cell proves its table to use. "1,234" and "1.234" prove nothing.
DecimalMark decimal_mark_shown_by(std::string_view cell);

struct NumberText {
  std::string_view digits;  ///< As C writes numbers: no grouping, and a decimal point.
  std::string_view unit;    ///< What follows the number.
  bool ambiguous = false;   ///< Its comma may be a decimal mark or a thousands separator.
};

/// Splits a cell that starts with a number. The digits may be put in `storage`.
std::optional<NumberText> split_number(std::string_view cell, DecimalMark mark, std::string& storage);

struct PlainNumber {
  std::int64_t digits = 0;
  std::int64_t divisor = 1;
  std::size_t length = 0;  ///< Zero where the cell does not start with one.

  double value() const { return static_cast<double>(digits) / static_cast<double>(divisor); }
};

/// The quick way for most cells of a log: up to fifteen digits with at most one point, which convert exactly.
inline PlainNumber plain_number_at(std::string_view cell) {
  constexpr std::size_t most_digits = 15;
  std::int64_t digits = 0;
  std::int64_t scale = 0;
  std::size_t length = 0;
  for (; length < cell.size(); ++length) {
    const char c = cell[length];
    if (c >= '0' && c <= '9') {
      if (length == most_digits) return {};
      digits = digits * 10 + (c - '0');
      scale *= 10;
    } else if (c == '.' && scale == 0 && length > 0) {
      scale = 1;
    } else {
      break;
    }
  }
  return {digits, scale == 0 ? 1 : scale, length};
}

/// `digits` times `unit`, exact to the nanosecond. Nothing for other text, or beyond 140 years.
std::optional<Nanos> exact_time(std::string_view digits, Nanos unit);

}  // namespace wattline::formats
