#pragma once

#include <array>
#include <functional>
#include <optional>

namespace wattline {

using Point = std::array<double, 3>;

/// Walks downhill from `start` by the Nelder-Mead method, until the simplex shrinks from `size` to
/// `tolerance` or `cost` gives no value. The caller keeps whatever it wants of the points that are tried.
void minimise(const Point& start, double size, double tolerance,
              const std::function<std::optional<double>(const Point&)>& cost);

}  // namespace wattline
