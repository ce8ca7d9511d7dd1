#include "formats/text/line_reader.hpp"

#include <algorithm>
#include <cstring>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wattline::formats {

LineReader::LineReader(const std::filesystem::path& path)
    : file_(input_name(path)), source_(open_decoded(path)), buffer_(longest_line) {
  refill();
  if (!contains(head(), "\n") && contains(head(), "\r")) line_end_ = '\r';
}

std::vector<std::string_view> LineReader::head_lines() const {
  constexpr std::size_t most_lines = limits::most_title_lines + 1000;
  std::vector<std::string_view> lines;
  for (auto rest = head(); !rest.empty() && lines.size() < most_lines;) {
    const auto length = std::min(rest.find(line_end_), rest.size());
    lines.push_back(rest.substr(0, length));
    rest.remove_prefix(std::min(length + 1, rest.size()));
  }
  return lines;
}

std::optional<std::span<char>> LineReader::next() {
  line_start_ = unread_;
  return extend();
}

std::optional<std::span<char>> LineReader::extend() {
  std::size_t stop = head().find(line_end_, unread_);
  if (stop == std::string_view::npos && !drained_) {
    refill();
    stop = head().find(line_end_, unread_);
    if (stop == std::string_view::npos && !drained_) {
      throw Error::at_line(file_, line_number_ + 1, "the row is longer than 1 MiB",
                           "check that the file is a table, and that its quotes are closed");
    }
  }
  if (unread_ == end_) return std::nullopt;
  unterminated_ = stop == std::string_view::npos;
  stop = std::min(stop, end_);
  unread_ = std::min(stop + 1, end_);
  ++line_number_;
  if (stop > line_start_ && buffer_[stop - 1] == '\r') {
    --stop;
    unterminated_ = false;
  }
  return std::span(buffer_).subspan(line_start_, stop - line_start_);
}

std::string_view LineReader::next_block() {
  line_start_ = unread_;
  if (unread_ == end_) refill();
  const auto block = head().substr(unread_);
  unread_ = end_;
  return block;
}

void LineReader::refill() {
  std::memmove(buffer_.data(), buffer_.data() + line_start_, end_ - line_start_);
  unread_ -= line_start_;
  end_ -= line_start_;
  line_start_ = 0;
  while (end_ < buffer_.size() && !drained_) {
    const std::size_t count = source_->read(std::span(buffer_).subspan(end_));
    drained_ = count == 0;
    end_ += count;
  }
}

}  // namespace wattline::formats
