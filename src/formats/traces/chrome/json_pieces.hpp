#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "formats/text/line_reader.hpp"

namespace wattline::formats {

/// Cuts a JSON stream into values by its brackets and quotes alone. Each can then be parsed by itself, so
/// that a file of any size takes little memory, and a flaw or a cut costs one value.
class JsonPieces {
 public:
  explicit JsonPieces(LineReader& lines) : lines_(lines) {}

  /// The next character that is no space or comma; nothing at the end of the input.
  std::optional<char> peek();
  /// Passes over `mark` if it comes next.
  bool take(char mark);
  /// The text of the next value, valid until the next call. Nothing if the input ends inside it.
  std::optional<std::string_view> value();
  /// Passes over a value of any size. False if the input ends inside it.
  bool skip_value();

  /// The line that has been reached, counted from one.
  std::size_t line() const;
  Error error(std::string_view cause, std::string_view remedy) const;

 private:
  struct Scan {
    std::size_t depth = 0;
    bool in_string = false;
    bool escaped = false;
  };

  bool refill();
  bool pass_value(bool keep);
  /// Moves on within the block; true if the value ends there.
  bool advance(Scan& scan);

  LineReader& lines_;
  std::string_view block_;
  std::size_t at_ = 0;
  std::size_t lines_before_block_ = 0;
  std::string value_;
};

}  // namespace wattline::formats
