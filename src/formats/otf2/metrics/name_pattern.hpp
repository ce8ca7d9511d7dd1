#pragma once

#include <optional>
#include <string_view>

namespace wattline::formats::otf2 {

/// Looks for `pattern`, which is in lower case, anywhere in `name`. In it `#` stands for a number, `*` for
/// any text and `$` for the end. Gives the first number, or 0 for a pattern without one.
std::optional<int> number_matching(std::string_view name, std::string_view pattern);

}  // namespace wattline::formats::otf2
