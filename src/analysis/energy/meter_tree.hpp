#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "model/inventory.hpp"

namespace wattline {

/// Where a meter stands in its node's total. Indices are positions in `Inventory::meters`.
struct MeterPlace {
  std::optional<std::size_t> parent;
  bool counted = false;  ///< The total is the sum of these.
  /// The nearest meter above that is part of the total, for a meter that splits it further.
  std::optional<std::size_t> part_of;
  /// Why its joules are neither counted nor a part of a counted meter; else empty.
  std::string left_out_because;

  bool in_total() const { return counted || part_of.has_value(); }
};

/// Decides which meters make the total, so that each joule counts once. `has_energy` says which meters gave
/// joules; the parts of one that did not are counted in its place. Mirrors are found from the readings.
std::vector<MeterPlace> place_meters(const Inventory& inventory, const std::vector<bool>& has_energy);

/// Every meter's index, each parent before its children and otherwise in their given order.
std::vector<std::size_t> tree_order(const std::vector<MeterPlace>& places);

}  // namespace wattline
