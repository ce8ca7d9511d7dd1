#include "formats/table/table_reader.hpp"

#include <algorithm>
#include <utility>

#include "base/formatted.hpp"
#include "formats/table/cells.hpp"
#include "formats/text/characters.hpp"

namespace wattline::formats {
namespace {

/// An empty cell, or a piece of a rule such as "-----".
bool is_filler(std::string_view cell) {
  return std::ranges::all_of(
      cell, [](char c) { return c == '-' || c == '=' || c == ':' || c == '`' || c == '\0'; });
}

}  // namespace

TableReader::TableReader(LineReader& lines, TableLayout layout) : lines_(lines), layout_(std::move(layout)) {
  while (lines_.line_number() < layout_.header_line) {
    const auto title = lines_.next();
    if (!title) break;
    split_cells(*title, layout_.separator, cells_);
    if (width() == header().columns.size() && starts_with_digit(cell(0)) && starts_with_digit(cell(1))) {
      ++rows_;
      skip_row("the row is above the header", "move the header to the top");
    }
  }
}

bool TableReader::split_next_line() {
  auto row = lines_.next();
  const std::size_t first_line = line();
  while (row && !split_cells(*row, layout_.separator, cells_)) {
    if (lines_.unterminated()) {
      cut_line_ = line() == first_line;
      if (cut_line_) return false;
    }
    row = row->front() == '#' ? lines_.next() : lines_.extend();
    if (!row) throw Error::at_line(file(), first_line, "a quote is never closed", "close or remove it");
  }
  while (width() > header().columns.size() && cells_.back().empty()) cells_.pop_back();
  return row.has_value();
}

bool TableReader::next() {
  while (split_next_line()) {
    if (!starts_with_digit(cell(0))) {
      if (std::ranges::all_of(cells_, is_filler)) continue;
      if (repeats_header()) {
        ++repeated_headers_;
        continue;
      }
      if (is_comment()) {
        if (width() == header().columns.size()) refuse_new_header();
        continue;
      }
    }
    if (lines_.unterminated() && is_cut_short()) {
      cut_line_ = true;
      return false;
    }
    if (width() == header().columns.size()) last_cells_.learn(cells_.back());
    ++rows_;
    return true;
  }
  return false;
}

bool TableReader::repeats_header() const {
  // Most rows are ruled out here, without building a header.
  if (width() != header().columns.size() || std::ranges::any_of(cells_, starts_with_digit)) return false;
  return std::ranges::equal(header_from(cells_).columns, header().columns,
                            [](const Column& one, const Column& other) {
                              return one.key == other.key && to_lower(one.unit) == to_lower(other.unit);
                            });
}

bool TableReader::is_comment() const {
  if (!cell(0).starts_with('#')) return false;
  // In a full row, "#1" and "#pragma omp for" are names.
  const bool is_name = width() == header().columns.size() && header().columns.front().key == "name" &&
                       !cell(0).starts_with("# ") && std::ranges::any_of(cells_, starts_with_digit);
  const bool is_spreadsheet_error =
      cell(0) == "#N/A" || cell(0) == "#NAME?" || (cell(0).ends_with('!') && !contains(cell(0), " "));
  return !is_name && !is_spreadsheet_error;
}

bool TableReader::is_cut_short() const {
  if (lines_.stream_cut() || width() < header().columns.size()) return true;
  return width() == header().columns.size() && !last_cells_.looks_whole(cells_.back());
}

std::optional<NumberText> TableReader::number(std::size_t column) {
  const auto number = split_number(cell(column), layout_.decimal_mark, number_storage_);
  if (number && number->ambiguous) {
    throw error(
        formatted("the comma in {} may be a decimal mark or a thousands separator", excerpt(cell(column))),
        "save the table with decimal points and no thousands separators");
  }
  return number;
}

Error TableReader::error(std::string_view cause, std::string_view remedy) const {
  return Error::at_line(file(), line(), cause, remedy);
}

void TableReader::refuse_new_header() const {
  if (layout_.is_header && std::ranges::none_of(cells_, starts_with_digit) &&
      layout_.is_header(header_from(cells_))) {
    throw error("a second header starts a table with other columns", "split the file here");
  }
}

void TableReader::skip_row(std::string_view cause, std::string_view remedy) {
  refuse_new_header();
  if (skipped_++ == 0) first_skipped_ = {line(), std::string(cause), std::string(remedy)};
}

void TableReader::finish(Warnings& warnings) const {
  const auto& [line_skipped, cause, remedy] = first_skipped_;
  constexpr std::size_t always_tolerated = 2;  // Such as a row of totals and a closing message.
  if (skipped_ > 0 && (skipped_ * 2 >= rows_ || skipped_ > always_tolerated + rows_ / 10)) {
    throw Error::at_line(file(), line_skipped, cause, remedy);
  }
  if (skipped_ > 0) {
    warnings.push_back({"skipped-rows", formatted("{}:{}: {}; {} of {} rows could not be used; {}", file(),
                                                  line_skipped, cause, skipped_, rows_, remedy)});
  }
  if (lines_.stream_cut()) {
    warnings.push_back(
        {"cut-input",
         formatted("{}: the data breaks off at line {}; the rows before it are used", file(), line())});
  } else if (cut_line_) {
    warnings.push_back({"cut-input", formatted("{}:{}: the last line looks cut short and is left out; if it "
                                               "is whole, end it with a line break",
                                               file(), line())});
  }
}

}  // namespace wattline::formats
