#include "formats/otf2/metrics/name_pattern.hpp"

#include <string>

#include "formats/text/characters.hpp"

namespace wattline::formats::otf2 {
namespace {

/// Takes a pattern without `*` off the front of `text`. After a mismatch, the arguments are of no use.
bool take(std::string_view& text, std::string_view pattern, std::optional<int>& number) {
  constexpr int largest = 1'000'000;
  for (const char wanted : pattern) {
    if (wanted == '$') return text.empty();
    if (wanted == '#' ? !starts_with_digit(text) : !text.starts_with(wanted)) return false;
    if (wanted != '#') {
      text.remove_prefix(1);
      continue;
    }
    int value = 0;
    for (; starts_with_digit(text); text.remove_prefix(1))
      value = std::min(value * 10 + (text.front() - '0'), largest);
    if (!number) number = value;
  }
  return true;
}

/// Moves `text` past the first match.
bool find(std::string_view& text, std::string_view pattern, std::optional<int>& number) {
  for (std::size_t start = 0; start <= text.size(); ++start) {
    auto rest = text.substr(start);
    auto found = number;
    if (!take(rest, pattern, found)) continue;
    text = rest;
    number = found;
    return true;
  }
  return false;
}

}  // namespace

std::optional<int> number_matching(std::string_view name, std::string_view pattern) {
  const std::string lower = to_lower(name);
  std::string_view rest = lower;
  std::optional<int> number;
  for (const auto part : split(pattern, '*')) {
    if (!find(rest, part, number)) return std::nullopt;
  }
  return number.value_or(0);
}

}  // namespace wattline::formats::otf2
