#include "formats/table/words.hpp"

#include <algorithm>
#include <array>

#include "formats/text/characters.hpp"
#include "formats/text/units.hpp"

namespace wattline::formats {
namespace {

using Words = std::vector<std::string_view>;
using Belong = bool (*)(std::string_view before, std::string_view word);

constexpr bool is_blank(char c) {
  return c == ' ' || c == '\t' || c == '\r';
}

bool is_unit_of(std::string_view before, std::string_view word) {
  constexpr std::array<std::string_view, 14> others{"%",  "C",  "\u00b0C", "\xb0\x43", "MHz",  "GHz", "MiB",
                                                    "MB", "GB", "GiB",     "MB/s",     "Mb/s", "mV",  "V"};
  if (!starts_with_digit(before)) return false;
  if (starts_with_digit(word)) return before.ends_with('/');  // "0.0/  8.0 GB"
  return std::ranges::count(others, word) > 0 || unit_named(word) || time_unit_named(word);
}

bool is_time_of(std::string_view before, std::string_view word) {
  if (!starts_with_digit(before)) return false;
  if (contains(before, ":")) {
    const bool is_offset = word.size() >= 5 && (word[0] == '+' || word[0] == '-') && !contains(word, ".");
    return is_offset || word == "AM" || word == "PM" || word == "UTC";
  }
  const bool is_day =
      (before.size() == 8 && std::ranges::all_of(before, is_digit)) ||
      std::ranges::count_if(before, [](char c) { return c == '-' || c == '/' || c == '.'; }) == 2;
  return is_day && starts_with_digit(word) && word.find(':') <= 2;
}

bool is_unit_or_time_of(std::string_view before, std::string_view word) {
  return is_unit_of(before, word) || is_time_of(before, word);
}

bool is_close_to(std::string_view before, std::string_view word) {
  return word.data() == before.data() + before.size() + 1 && before.data()[before.size()] == ' ';
}

std::size_t count_joined(const Words& words, Belong belong) {
  std::size_t count = words.size();
  for (std::size_t index = 1; index < words.size(); ++index)
    count -= belong(words[index - 1], words[index]) ? 1 : 0;
  return count;
}

void join_where(Words& words, Belong belong) {
  std::size_t count = 0;
  std::string_view before;
  for (const std::string_view word : words) {
    if (count > 0 && belong(before, word)) {
      words[count - 1] = std::string_view(words[count - 1].begin(), word.end());
    } else {
      words[count++] = word;
    }
    before = word;
  }
  words.resize(count);
}

}  // namespace

void split_words(std::string_view row, Words& words) {
  words.clear();
  bool has_closing_bracket = true;  // Remembered, so that a row of opening ones takes linear time.
  for (std::size_t at = 0; at < row.size();) {
    if (is_blank(row[at])) {
      ++at;
      continue;
    }
    const std::size_t first = at;
    if (const auto closing = row[at] == '"' ? row.find('"', at + 1) : 0;
        closing > 0 && closing < row.size()) {
      words.push_back(row.substr(first + 1, closing - first - 1));
      at = closing + 1;
      continue;
    }
    if (row[at] == '[' && has_closing_bracket) {
      const auto closing = row.find(']', at);
      has_closing_bracket = closing < row.size();
      if (has_closing_bracket) at = closing;
    }
    while (at < row.size() && !is_blank(row[at])) ++at;
    words.push_back(row.substr(first, at - first));
  }
  if (words.empty()) words.push_back(row.substr(0, 0));
}

void join_names(Words& words) {
  join_where(words, [](std::string_view before, std::string_view word) {
    return before == "#" || word.starts_with('[') || word.starts_with('(') || is_time_of(before, word);
  });
}

void join_words(Words& words, std::size_t width) {
  if (words.size() <= width) return;
  for (const Belong belong : {is_unit_or_time_of, is_unit_of, is_time_of, is_close_to}) {
    if (count_joined(words, belong) == width) return join_where(words, belong);
  }
}

}  // namespace wattline::formats
