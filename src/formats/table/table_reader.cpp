#include "formats/table/table_reader.hpp"

#include <algorithm>
#include <utility>

#include "base/formatted.hpp"
#include "formats/table/cells.hpp"
#include "formats/table/words.hpp"
#include "formats/text/characters.hpp"
#include "formats/text/dates.hpp"

namespace wattline::formats {
namespace {

/// An empty cell, or a piece of a rule such as "-----".
bool is_filler(std::string_view cell) {
  return std::ranges::all_of(
      cell, [](char c) { return c == '-' || c == '=' || c == ':' || c == '`' || c == '\0'; });
}

}  // namespace

TableReader::TableReader(LineReader& lines, TableLayout layout)
    : lines_(lines),
      layout_(std::move(layout)),
      written_width_(header().columns.size() - (layout_.stamp_lines ? 1 : 0)) {
  while (lines_.line_number() < layout_.header_line) {
    const auto title = lines_.next();
    if (!title) break;
    if (take_stamp(*title)) continue;
    if (!split_cells(*title, layout_.separator, cells_)) continue;
    if (line() == layout_.header_line || cell(0).starts_with('#') || !arrange_cells()) continue;
    const auto numbers = static_cast<std::size_t>(std::ranges::count_if(cells_, starts_with_digit));
    if (width() == written_width_ && numbers >= 2 &&
        (numbers * 2 > width() || (starts_with_digit(cell(0)) && starts_with_digit(cell(1))))) {
      ++rows_;
      skip_row("the row is above the header", "move the header to the top");
    }
  }
}

bool TableReader::take_stamp(std::span<const char> line) {
  const auto stamp = layout_.stamp_lines ? stamp_in({line.data(), line.size()}) : std::nullopt;
  if (stamp) stamp_ = *stamp;
  return stamp.has_value();
}

bool TableReader::split_next_line() {
  auto row = lines_.next();
  while (layout_.stamp_lines && row && take_stamp(*row)) row = lines_.next();
  const std::size_t first_line = line();
  constexpr std::size_t most_lines_in_a_row = 1000;
  while (row && !split_cells(*row, layout_.separator, cells_)) {
    if (lines_.unterminated()) {
      cut_line_ = line() == first_line;
      if (cut_line_) return false;
    }
    const bool comment = row->front() == '#';
    row = comment ? lines_.next() : lines_.extend();
    if (!row || (!comment && line() - first_line > most_lines_in_a_row)) {
      throw Error::at_line(file(), first_line, "a quote is never closed", "close or remove it");
    }
  }
  while (width() > written_width_ && cells_.back().empty()) cells_.pop_back();
  return row.has_value();
}

void TableReader::join_cells() {
  const bool only_names =
      std::none_of(cells_.begin() + std::min<std::ptrdiff_t>(header().stamped ? 2 : 0, std::ssize(cells_)),
                   cells_.end(), starts_with_digit);
  if (only_names && width() > written_width_) return join_names(cells_);
  join_words(cells_, written_width_);
}

bool TableReader::arrange_cells() {
  if (layout_.mend_row && !layout_.mend_row(cells_)) return false;
  if (layout_.separator == ' ') join_cells();
  return true;
}

bool TableReader::next() {
  while (split_next_line()) {
    if (!arrange_cells()) continue;
    if (!starts_with_digit(cell(header().stamped ? 1 : 0)) && is_passed_over()) continue;
    if (lines_.unterminated() && is_cut_short()) {
      cut_line_ = true;
      return false;
    }
    if (width() == written_width_) last_cells_.learn(cells_.back());
    if (layout_.stamp_lines) cells_.emplace_back(stamp_);
    ++rows_;
    return true;
  }
  return false;
}

std::span<const std::string_view> TableReader::own_cells() const {
  return std::span(cells_).subspan(header().stamped && starts_with_digit(cell(0)) ? 1 : 0);
}

bool TableReader::is_passed_over() {
  if (std::ranges::all_of(own_cells(), is_filler)) return true;
  if (repeats_header()) {
    ++repeated_headers_;
    return true;
  }
  if (!is_comment()) return false;
  if (width() == written_width_ || layout_.separator == ' ') refuse_new_header();
  return true;
}

bool TableReader::repeats_header() const {
  // Most rows are ruled out here, without building a header.
  if (width() != written_width_ || std::ranges::any_of(own_cells(), starts_with_digit)) return false;
  return std::ranges::equal(header_from(cells_).columns, std::span(header().columns).first(written_width_),
                            [](const Column& again, const Column& first) {
                              return again.key == first.key &&
                                     (again.unit.empty() || to_lower(again.unit) == to_lower(first.unit));
                            });
}

bool TableReader::is_comment() const {
  const std::string_view first = own_cells().front();
  if (!first.starts_with('#')) return false;
  // In a full row, "#1" and "#pragma omp for" are names.
  const bool is_name = width() == written_width_ && header().columns.front().key == "name" &&
                       !first.starts_with("# ") && std::ranges::any_of(cells_, starts_with_digit);
  const bool is_spreadsheet_error =
      first == "#N/A" || first == "#NAME?" || (first.ends_with('!') && !contains(first, " "));
  return !is_name && !is_spreadsheet_error;
}

bool TableReader::is_cut_short() const {
  if (lines_.stream_cut() || width() < written_width_) return true;
  return width() == written_width_ && !last_cells_.looks_whole(cells_.back());
}

std::optional<NumberText> TableReader::number(std::size_t column) {
  const auto number = split_number(cell(column), layout_.decimal_mark, number_storage_);
  if (!number || layout_.decimal_mark != DecimalMark::unknown) return number;
  if (number->ambiguous) {
    throw error(
        formatted("the comma in {} may be a decimal mark or a thousands separator", excerpt(cell(column))),
        "give --decimal comma if it is the decimal mark, else --decimal point");
  }
  // Semicolons are usual where the comma is the decimal mark.
  if (layout_.separator == ';' && doubtful_number_.empty() && contains(cell(column), ".") &&
      decimal_mark_shown_by(cell(column)) == DecimalMark::unknown) {
    doubtful_number_ = cell(column);
  }
  return number;
}

Error TableReader::error(std::string_view cause, std::string_view remedy) const {
  return Error::at_line(file(), line(), cause, remedy);
}

void TableReader::refuse_new_header() const {
  if (layout_.is_header && std::ranges::none_of(own_cells(), starts_with_digit) &&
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
  if (!doubtful_number_.empty()) {
    warnings.push_back(
        {"assumed-decimal",
         formatted(
             "{}: the point in {} is taken as the decimal mark; if it parts thousands, give --decimal comma",
             file(), excerpt(doubtful_number_))});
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
