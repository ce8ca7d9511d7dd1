#include "formats/table/layout.hpp"

#include <algorithm>
#include <string>

#include "formats/table/cells.hpp"
#include "formats/text/characters.hpp"

namespace wattline::formats {
namespace {

constexpr std::size_t most_title_lines = 100;

/// The cells of a line that must stay as it is.
class CopiedRow {
 public:
  CopiedRow(std::string_view line, char separator) : text_(line) { split_cells(text_, separator, cells_); }
  CopiedRow(const CopiedRow&) = delete;
  CopiedRow& operator=(const CopiedRow&) = delete;

  const std::vector<std::string_view>& cells() const { return cells_; }

 private:
  std::string text_;
  std::vector<std::string_view> cells_;
};

std::optional<TableLayout> as_header(std::string_view line, const HeaderTest& is_header) {
  std::optional<TableLayout> best;
  for (const char separator : {',', ';', '\t', '|'}) {
    Header header = header_from(CopiedRow(line, separator).cells());
    if ((!best || header.columns.size() > best->header.columns.size()) && is_header(header)) {
      best = TableLayout{.header = std::move(header), .separator = separator, .is_header = is_header};
    }
  }
  return best;
}

DecimalMark decimal_mark_in(std::span<const std::string_view> rows, char separator) {
  bool points = false;
  bool commas = false;
  for (const auto line : rows) {
    if (line.starts_with('#')) continue;
    const CopiedRow row(line, separator);
    for (const auto cell : row.cells()) {
      const DecimalMark mark = decimal_mark_shown_by(cell);
      points = points || mark == DecimalMark::point;
      commas = commas || mark == DecimalMark::comma;
    }
  }
  if (points == commas) return DecimalMark::unknown;
  return points ? DecimalMark::point : DecimalMark::comma;
}

}  // namespace

std::optional<TableLayout> find_table(const LineReader& lines, const HeaderTest& is_header) {
  const auto head = lines.head_lines();
  std::optional<TableLayout> layout;
  // The last candidate before the data wins: a title may quote the command, and with it the column names.
  for (std::size_t index = 0; index < std::min(head.size(), most_title_lines); ++index) {
    if (layout && !head[index].starts_with('#')) {
      const CopiedRow row(head[index], layout->separator);
      if (row.cells().size() >= layout->header.columns.size() &&
          std::ranges::any_of(row.cells(), starts_with_digit)) {
        break;
      }
    }
    auto candidate = as_header(head[index], is_header);
    const bool mere_comment = layout && candidate && head[index].starts_with('#') &&
                              !head[layout->header_line - 1].starts_with('#');
    if (candidate && !mere_comment) {
      layout = std::move(candidate);
      layout->header_line = index + 1;
    }
  }
  if (!layout) return std::nullopt;
  const auto rows = std::span(head).subspan(layout->header_line);
  if (!rows.empty() && adopt_units_row(layout->header, CopiedRow(rows.front(), layout->separator).cells())) {
    ++layout->header_line;
  }
  layout->decimal_mark = decimal_mark_in(rows, layout->separator);
  for (const auto line : rows) {
    const CopiedRow row(line, layout->separator);
    if (row.cells().size() < layout->header.columns.size() ||
        std::ranges::none_of(row.cells(), starts_with_digit))
      continue;
    layout->first_row.assign(row.cells().begin(), row.cells().end());
    break;
  }
  return layout;
}

}  // namespace wattline::formats
