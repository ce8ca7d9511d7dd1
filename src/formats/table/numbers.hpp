#pragma once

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

/// `digits` times `unit`, exact to the nanosecond. Nothing for other text, or beyond 140 years.
std::optional<Nanos> exact_time(std::string_view digits, Nanos unit);

}  // namespace wattline::formats
