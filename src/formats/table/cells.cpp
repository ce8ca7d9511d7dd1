#include "formats/table/cells.hpp"

#include <algorithm>

namespace wattline::formats {
namespace {

constexpr bool is_space(char c) {
  return c == ' ' || c == '\t' || c == '\r';
}

std::string_view trimmed(const char* first, const char* last) {
  while (first != last && is_space(*first)) ++first;
  while (first != last && is_space(last[-1])) --last;
  return {first, last};
}

/// The quote that closes the cell opened at `opening`, or `end`.
char* closing_quote(char* opening, char* end) {
  char* at = std::find(opening + 1, end, '"');
  while (end - at > 1 && at[1] == '"') at = std::find(at + 2, end, '"');
  return at;
}

/// The content of a cell that is wholly in quotes. Other cells stay as they are.
std::string_view unquoted(char* first, char* last) {
  if (first == last || *first != '"' || closing_quote(first, last) != last - 1) return {first, last};
  char* written = first;
  for (const char* at = first + 1; at < last - 1; at += *at == '"' ? 2 : 1) *written++ = *at;
  return trimmed(first, written);
}

}  // namespace

bool split_cells(std::span<char> row, char separator, std::vector<std::string_view>& cells) {
  cells.clear();
  char* const end = row.data() + row.size();
  bool has_quotes = false;
  for (char* at = row.data();; ++at) {
    while (at != end && *at == ' ') ++at;
    const char* const first = at;
    if (at != end && *at == '"') {
      has_quotes = true;
      at = closing_quote(at, end);
      if (at == end) return false;
    }
    while (at != end && *at != separator) ++at;
    cells.push_back(trimmed(first, at));
    if (at == end) break;
  }
  if (has_quotes) {
    for (auto& cell : cells) {
      char* const first = row.data() + (cell.data() - row.data());
      cell = unquoted(first, first + cell.size());
    }
  }
  return true;
}

}  // namespace wattline::formats
