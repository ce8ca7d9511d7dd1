#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/limits.hpp"
#include "formats/text/byte_source.hpp"

namespace wattline::formats {

/// Reads a text input line by line through one buffer.
class LineReader {
 public:
  static constexpr std::size_t longest_line = limits::longest_line;

  explicit LineReader(const std::filesystem::path& path);

  const std::string& file() const { return file_; }
  /// The start of the input, to recognise its format by. Valid until the first `next`.
  std::string_view head() const { return {buffer_.data(), end_}; }
  /// The first lines of `head`.
  std::vector<std::string_view> head_lines() const;

  /// The next line without its line end. The caller may change it; it is valid until the next call.
  std::optional<std::span<char>> next();
  /// The line that `next` last gave, joined with the one after it. Nothing at the end of the input.
  std::optional<std::span<char>> extend();

  /// The next bytes regardless of lines, valid until the next call. Empty at the end of the input.
  std::string_view next_block();

  /// Counted from one.
  std::size_t line_number() const { return line_number_; }
  /// The line that was last given has no line end.
  bool unterminated() const { return unterminated_; }
  /// The input's compressed stream stopped short. Known once the last line has been given.
  bool stream_cut() const { return drained_ && source_->cut(); }

 private:
  void refill();

  std::string file_;
  std::unique_ptr<ByteSource> source_;
  std::vector<char> buffer_;
  std::size_t line_start_ = 0;
  std::size_t unread_ = 0;
  std::size_t end_ = 0;
  std::size_t line_number_ = 0;
  char line_end_ = '\n';
  bool drained_ = false;
  bool unterminated_ = false;
};

}  // namespace wattline::formats
