#include "analysis/fit/simplex.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace wattline {
namespace {

struct Corner {
  Point point{};
  double cost = 0;
};

Point along(const Point& from, const Point& to, double fraction) {
  Point point{};
  for (std::size_t axis = 0; axis < point.size(); ++axis)
    point[axis] = std::lerp(from[axis], to[axis], fraction);
  return point;
}

double extent_of(const std::array<Corner, 4>& corners) {
  double extent = 0;
  for (const Corner& corner : corners) {
    for (std::size_t axis = 0; axis < corner.point.size(); ++axis) {
      extent = std::max(extent, std::abs(corner.point[axis] - corners[0].point[axis]));
    }
  }
  return extent;
}

}  // namespace

void minimise(const Point& start, double size, double tolerance,
              const std::function<std::optional<double>(const Point&)>& cost) {
  constexpr int most_steps = 80;
  bool exhausted = false;
  const auto corner_at = [&](const Point& point) {
    const std::optional<double> value = exhausted ? std::nullopt : cost(point);
    exhausted = !value;
    return Corner{point, value.value_or(std::numeric_limits<double>::infinity())};
  };

  std::array<Corner, 4> corners{corner_at(start)};
  for (std::size_t axis = 0; axis < start.size(); ++axis) {
    Point point = start;
    point[axis] += size;
    corners[axis + 1] = corner_at(point);
  }
  for (int step = 0; step < most_steps && !exhausted && extent_of(corners) > tolerance; ++step) {
    std::ranges::sort(corners, {}, &Corner::cost);
    Corner& worst = corners.back();
    const Point centre = along(along(corners[0].point, corners[1].point, 0.5), corners[2].point, 1.0 / 3);
    const Corner reflected = corner_at(along(worst.point, centre, 2));
    if (reflected.cost < corners[0].cost) {
      worst = std::ranges::min(reflected, corner_at(along(worst.point, centre, 3)), {}, &Corner::cost);
    } else if (reflected.cost < corners[2].cost) {
      worst = reflected;
    } else if (const Corner inner =
                   corner_at(along(worst.point, centre, reflected.cost < worst.cost ? 1.5 : 0.5));
               inner.cost < std::min(worst.cost, reflected.cost)) {
      worst = inner;
    } else {
      for (std::size_t i = 1; i < corners.size(); ++i)
        corners[i] = corner_at(along(corners[0].point, corners[i].point, 0.5));
    }
  }
}

}  // namespace wattline
