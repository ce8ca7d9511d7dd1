#include "formats/power/amd/json_objects.hpp"

#include "base/error.hpp"
#include "base/formatted.hpp"
#include "formats/limits.hpp"
#include "formats/text/dates.hpp"

namespace wattline::formats {

std::optional<char> JsonObjects::take() {
  if (block_.empty()) block_ = lines_.next_block();
  if (block_.empty()) return std::nullopt;
  const char taken = block_.front();
  block_.remove_prefix(1);
  if (taken == '\n') ++line_;
  return taken;
}

bool JsonObjects::find_opening() {
  text_.clear();
  while (const auto taken = take()) {
    if (*taken != '{' && *taken != '\n') {
      if (text_.size() < limits::longest_line) text_ += *taken;
      continue;
    }
    if (const auto stamp = stamp_in(text_)) stamp_ = *stamp;
    text_.clear();
    if (*taken == '{') return true;
  }
  return false;
}

std::optional<std::string_view> JsonObjects::next() {
  if (!find_opening()) return std::nullopt;
  first_line_ = line_;
  text_ = '{';
  std::size_t depth = 1;
  bool in_string = false;
  bool escaped = false;
  while (depth > 0) {
    const auto taken = take();
    cut_ = !taken;
    if (!taken) return std::nullopt;
    text_ += *taken;
    if (*taken == '"' && !escaped) in_string = !in_string;
    escaped = in_string && !escaped && *taken == '\\';
    if (!in_string && (*taken == '{' || *taken == '[')) ++depth;
    if (!in_string && (*taken == '}' || *taken == ']')) --depth;
    if (depth > limits::deepest_nesting) {
      throw Error::at_line(lines_.file(), line_,
                           formatted("the JSON nests deeper than {} levels", limits::deepest_nesting),
                           "check the file");
    }
    if (text_.size() > limits::largest_log_object) {
      throw Error::at_line(lines_.file(), first_line_, "this JSON object is larger than 64 MiB",
                           "save the samples as an array, or one to a line");
    }
  }
  return text_;
}

}  // namespace wattline::formats
