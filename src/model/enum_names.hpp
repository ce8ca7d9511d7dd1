#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>

namespace wattline {

/// The enumerator at the position of `name` in `names`, or `unknown`.
template <typename Enum, std::size_t Count>
Enum enumerator_named(const std::array<std::string_view, Count>& names, std::string_view name, Enum unknown) {
  const auto found = std::find(names.begin(), names.end(), name);
  return found == names.end() ? unknown : static_cast<Enum>(found - names.begin());
}

}  // namespace wattline
