#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "formats/text/line_reader.hpp"

namespace wattline::formats {

/// Cuts an input into its outermost JSON objects. A tool in a loop writes no single document: arrays or
/// objects follow each other, with notices and dates between them.
class JsonObjects {
 public:
  explicit JsonObjects(LineReader& lines) : lines_(lines) {}

  /// The next whole object, valid until the next call.
  std::optional<std::string_view> next();
  /// Where it starts.
  std::size_t line() const { return first_line_; }
  /// The last date or time that stood between objects; empty for none.
  const std::string& stamp() const { return stamp_; }
  /// After the last: the input ended inside an object.
  bool cut() const { return cut_ || lines_.stream_cut(); }

 private:
  std::optional<char> take();
  bool find_opening();

  LineReader& lines_;
  std::string_view block_;
  std::string text_;
  std::string stamp_;
  std::size_t line_ = 1;
  std::size_t first_line_ = 1;
  bool cut_ = false;
};

}  // namespace wattline::formats
