#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "render/terminal_style.hpp"

namespace wattline {

enum class Align { left, right };

struct Column {
  std::string heading;
  Align align = Align::left;
};

/// Aligned columns. Every cell is made printable, so users' text is safe in it.
class TextTable {
 public:
  explicit TextTable(std::vector<Column> columns);

  void add_row(const std::vector<std::string>& cells);
  /// Where the table is too wide, the first column's long cells are cut short.
  std::string render(const TerminalStyle& style) const;

 private:
  std::vector<Column> columns_;
  std::vector<std::vector<std::string>> rows_;
};

/// Printable text, broken at spaces, with `lead` before its first line and as much space before the others.
std::string wrapped(std::string_view lead, std::string_view text, const TerminalStyle& style);

}  // namespace wattline
