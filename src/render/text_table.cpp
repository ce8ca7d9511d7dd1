#include "render/text_table.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/text.hpp"

namespace wattline {
namespace {

constexpr std::string_view gutter = "  ";
constexpr std::size_t narrowest_first_column = 28;

bool starts_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80;
}

std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, starts_character);
}

std::string fitted(std::string text, std::size_t width, Align align) {
  if (width_of(text) > width) {
    std::size_t end = 0;
    for (std::size_t kept = 0; kept < width - 3 || !starts_character(text[end]); ++end) {
      if (starts_character(text[end])) ++kept;
    }
    text = text.substr(0, end) + "...";
  }
  const std::string padding(width - width_of(text), ' ');
  return align == Align::left ? text + padding : padding + text;
}

}  // namespace

TextTable::TextTable(std::vector<Column> columns) : columns_(std::move(columns)) {
  auto& headings = rows_.emplace_back();
  for (const Column& column : columns_) headings.push_back(printable(column.heading));
}

void TextTable::add_row(const std::vector<std::string>& cells) {
  auto& row = rows_.emplace_back();
  for (const auto& cell : cells) row.push_back(printable(cell));
  row.resize(columns_.size());
}

std::string TextTable::render(const TerminalStyle& style) const {
  std::vector<std::size_t> widths(columns_.size());
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  const std::size_t others = std::accumulate(widths.begin() + 1, widths.end(), gutter.size() * widths.size());
  const std::size_t room = style.columns - std::min(style.columns, others);
  widths[0] = std::min(widths[0], std::max(room, narrowest_first_column));

  std::string text;
  for (const auto& row : rows_) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += gutter;
      line += fitted(row[i], widths[i], columns_[i].align);
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text += (&row == rows_.data() ? style.bold(line) : line) + '\n';
  }
  return text;
}

std::string wrapped(std::string_view lead, std::string_view text, const TerminalStyle& style) {
  const std::string safe = printable(text);
  std::string result(lead);
  std::size_t used = lead.size();
  for (const std::string_view word : split(safe, ' ')) {
    if (used > lead.size() && used + 1 + width_of(word) > style.columns) {
      result += '\n' + std::string(lead.size(), ' ');
      used = lead.size();
    } else if (used > lead.size()) {
      result += ' ';
      ++used;
    }
    result += word;
    used += width_of(word);
  }
  return result + '\n';
}

}  // namespace wattline
