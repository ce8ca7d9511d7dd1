#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "base/text.hpp"

namespace wattline::formats {

constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

constexpr bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

constexpr bool starts_with_digit(std::string_view text) {
  return !text.empty() && is_digit(text.front());
}

inline bool has_digit(std::string_view text) {
  return std::ranges::any_of(text, is_digit);
}

/// An empty cell, or one such as "[N/A]" and "[Unknown Error]".
constexpr bool is_placeholder(std::string_view cell) {
  return cell.empty() || cell == "N/A" ||
         (cell.size() > 2 && cell.starts_with('[') && is_letter(cell[1]) && cell.ends_with(']'));
}

/// A piece of an input, quoted and cut to a length that suits a message.
inline std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 60;
  return "'" + printable(text.substr(0, longest)) + (text.size() > longest ? "...'" : "'");
}

}  // namespace wattline::formats
