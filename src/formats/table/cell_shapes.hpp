#pragma once

#include <cstddef>
#include <limits>
#include <string_view>

namespace wattline::formats {

/// Tells whether a file that ends without a line break was cut inside its last cell, by comparing that cell
/// with those above it.
class CellShapes {
 public:
  void learn(std::string_view cell);
  bool looks_whole(std::string_view cell) const;

 private:
  static constexpr std::size_t none = std::numeric_limits<std::size_t>::max();

  std::size_t shortest_fraction_ = none;  ///< From the decimal mark on, with any unit.
  std::size_t longest_whole_part_ = 0;
  std::size_t shortest_text_ = none;
  bool saw_integer_ = false;
  bool saw_any_ = false;
};

}  // namespace wattline::formats
