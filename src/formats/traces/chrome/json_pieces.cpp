#include "formats/traces/chrome/json_pieces.hpp"

#include <algorithm>

#include "base/formatted.hpp"
#include "formats/limits.hpp"

namespace wattline::formats {
namespace {

/// An event may carry a screenshot, or the shapes of thousands of tensors.
constexpr std::size_t longest_value = std::size_t{64} << 20U;

/// A file that a crash cut short may end in zero bytes.
constexpr bool is_separator(char c) {
  return c == ' ' || c == '\n' || c == ',' || c == '\r' || c == '\t' || c == '\0';
}

}  // namespace

bool JsonPieces::refill() {
  lines_before_block_ += std::ranges::count(block_, '\n');
  block_ = lines_.next_block();
  at_ = 0;
  return !block_.empty();
}

std::optional<char> JsonPieces::peek() {
  while (at_ < block_.size() || refill()) {
    if (!is_separator(block_[at_])) return block_[at_];
    ++at_;
  }
  return std::nullopt;
}

bool JsonPieces::take(char mark) {
  if (peek() != mark) return false;
  ++at_;
  return true;
}

std::optional<std::string_view> JsonPieces::value() {
  return pass_value(true) ? std::optional<std::string_view>(value_) : std::nullopt;
}

bool JsonPieces::skip_value() {
  return pass_value(false);
}

bool JsonPieces::pass_value(bool keep) {
  const auto first = peek();
  if (!first) return false;
  if (*first == '}' || *first == ']' || *first == ':')
    throw error(formatted("the JSON has a stray '{}'", *first), "export the trace again");
  value_.clear();
  Scan scan;
  while (at_ < block_.size() || refill()) {
    const std::size_t start = at_;
    const bool ended = advance(scan);
    if (keep) value_.append(block_.substr(start, at_ - start));
    if (ended) return true;
    if (value_.size() > longest_value)
      throw error("an event is longer than 64 MiB", "check that its quotes and brackets are closed");
  }
  return false;
}

bool JsonPieces::advance(Scan& scan) {
  auto [depth, in_string, escaped] = scan;
  const std::string_view block = block_;
  std::size_t at = at_;
  bool ended = false;
  for (; at < block.size() && !ended; ++at) {
    const char c = block[at];
    if (in_string) {
      // No string spans lines, so a stray quote, which PyTorch does write, spoils only its own line.
      in_string = c != '\n' && (escaped || c != '"');
      escaped = in_string && !escaped && c == '\\';
      ended = !in_string && depth == 0;
    } else if (c == '"') {
      in_string = true;
    } else if (c == '{' || c == '[') {
      if (++depth > limits::deepest_nesting) break;
    } else if (depth == 0 && (is_separator(c) || c == '}' || c == ']' || c == ':')) {
      at_ = at;
      return true;
    } else if (c == '}' || c == ']') {
      ended = --depth == 0;
    }
  }
  at_ = at;
  if (depth > limits::deepest_nesting) {
    throw error(formatted("the JSON is nested more than {} deep", limits::deepest_nesting),
                "check that its brackets are closed");
  }
  scan = {depth, in_string, escaped};
  return ended;
}

std::size_t JsonPieces::line() const {
  return lines_before_block_ + std::ranges::count(block_.substr(0, at_), '\n') + 1;
}

Error JsonPieces::error(std::string_view cause, std::string_view remedy) const {
  return Error::at_line(lines_.file(), line(), cause, remedy);
}

}  // namespace wattline::formats
