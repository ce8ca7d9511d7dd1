#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace wattline::formats {

/// Splits a row at spaces and tabs. Quotes and brackets hold words together.
void split_words(std::string_view row, std::vector<std::string_view>& words);

/// Joins the words of a header that are one name: "# gpu", "power [W]", or a date and its time.
void join_names(std::vector<std::string_view>& words);

/// Joins a number with its unit, a date with its time, or words that only one space parts, if that gives
/// `width` cells.
void join_words(std::vector<std::string_view>& words, std::size_t width);

}  // namespace wattline::formats
