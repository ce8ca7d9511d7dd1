#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "formats/table/cell_shapes.hpp"
#include "formats/table/layout.hpp"
#include "model/warning.hpp"

namespace wattline::formats {

/// Streams the data rows of a table. Titles, comments, empty rows and repeated headers are passed over, and
/// so is a last line that was cut.
class TableReader {
 public:
  TableReader(LineReader& lines, TableLayout layout);

  const std::string& file() const { return lines_.file(); }
  const Header& header() const { return layout_.header; }
  const TableLayout& layout() const { return layout_; }

  /// Moves to the next row. Its cells are valid until the next call.
  bool next();
  std::size_t line() const { return lines_.line_number(); }
  /// How many cells the row has. Empty ones beyond the header do not count.
  std::size_t width() const { return cells_.size(); }
  /// Empty where the row is too short.
  std::string_view cell(std::size_t column) const { return column < width() ? cells_[column] : ""; }
  /// Valid until the next call. Throws where the number can be read in two ways.
  std::optional<NumberText> number(std::size_t column);
  /// How many times the header has been repeated above this row.
  std::size_t repeated_headers() const { return repeated_headers_; }

  /// A message about this row.
  Error error(std::string_view cause, std::string_view remedy) const;
  /// Throws if this row, which makes no sense as data, is a header with other columns.
  void refuse_new_header() const;
  /// Notes that the row is unusable.
  void skip_row(std::string_view cause, std::string_view remedy);

  /// After the last row: warns of skipped rows and a cut end. Throws if too many rows were skipped to trust
  /// the others.
  void finish(Warnings& warnings) const;
  bool cut() const { return cut_line_ || lines_.stream_cut(); }

 private:
  struct SkippedRow {
    std::size_t line = 0;
    std::string cause;
    std::string remedy;
  };

  bool split_next_line();
  bool take_stamp(std::span<const char> line);
  void join_cells();
  /// False for a remark.
  bool arrange_cells();
  bool is_passed_over();
  /// The cells without a time that a script put before every line.
  std::span<const std::string_view> own_cells() const;
  bool repeats_header() const;
  bool is_comment() const;
  bool is_cut_short() const;

  LineReader& lines_;
  TableLayout layout_;
  std::size_t written_width_;  ///< The columns that rows have cells for.
  std::vector<std::string_view> cells_;
  std::string stamp_;
  std::string doubtful_number_;  ///< The first whose point may be a thousands separator.
  std::string number_storage_;
  CellShapes last_cells_;
  std::size_t rows_ = 0;
  std::size_t repeated_headers_ = 0;
  std::size_t skipped_ = 0;
  SkippedRow first_skipped_;
  bool cut_line_ = false;
};

}  // namespace wattline::formats
