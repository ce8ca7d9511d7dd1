#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace wattline {

/// "1 node", "2 nodes"
std::string counted_noun(std::uint64_t count, std::string_view noun);

/// A user's name for use inside a sentence: in quotes, and cut if it is long.
std::string quoted_name(std::string_view name);

/// "a, b, c, d, e and 7 more"
std::string first_few(const std::vector<std::string>& items);

}  // namespace wattline
