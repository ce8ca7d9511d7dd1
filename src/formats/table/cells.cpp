#include "formats/table/cells.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

#include "formats/table/words.hpp"

namespace wattline::formats {
namespace {

constexpr bool is_space(char c) {
  return c <= ' ' && (c == ' ' || c == '\t' || c == '\r');
}

inline std::string_view trimmed(const char* first, const char* last) {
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

/// The top bit of each byte of `bytes` that equals `wanted`.
std::uint64_t matches(std::uint64_t bytes, char wanted) {
  constexpr std::uint64_t low_bits = 0x7f7f7f7f7f7f7f7f;
  bytes ^= 0x0101010101010101U * static_cast<unsigned char>(wanted);
  return ~(((bytes & low_bits) + low_bits) | bytes | low_bits);
}

/// Looks at eight bytes at a time, since most of a long log's time goes here.
void split_unquoted(const char* at, const char* end, char separator, std::vector<std::string_view>& cells) {
  const char* first = at;
  const auto end_cell = [&](const char* stop) {
    const std::string_view cell = trimmed(first, stop);
    cells.emplace_back(cell.data(), cell.size());
    first = stop + 1;
  };
  for (; std::endian::native == std::endian::little && end - at >= 8; at += 8) {
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, at, sizeof bytes);
    for (auto found = matches(bytes, separator); found != 0; found &= found - 1)
      end_cell(at + std::countr_zero(found) / 8);
  }
  for (; at != end; ++at) {
    if (*at == separator) end_cell(at);
  }
  const std::string_view last = trimmed(first, end);
  cells.emplace_back(last.data(), last.size());
}

}  // namespace

bool split_cells(std::span<char> row, char separator, std::vector<std::string_view>& cells) {
  const std::string_view text(row.data(), row.size());
  if (separator == ' ') {
    split_words(text, cells);
    return true;
  }
  cells.clear();
  char* const end = row.data() + row.size();
  if (text.find('"') == std::string_view::npos) {
    split_unquoted(row.data(), end, separator, cells);
    return true;
  }
  for (char* at = row.data();; ++at) {
    while (at != end && *at == ' ') ++at;
    const char* const first = at;
    if (at != end && *at == '"') {
      at = closing_quote(at, end);
      if (at == end) return false;
    }
    while (at != end && *at != separator) ++at;
    cells.push_back(trimmed(first, at));
    if (at == end) break;
  }
  for (auto& cell : cells) {
    char* const first = row.data() + (cell.data() - row.data());
    cell = unquoted(first, first + cell.size());
  }
  return true;
}

}  // namespace wattline::formats
