#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "analysis/energy/meter_energy.hpp"
#include "analysis/energy/meter_shares.hpp"
#include "analysis/energy/meter_tree.hpp"

namespace wattline {

/// A smallest part of the total: a meter without parts, or what a meter's parts leave of it.
struct Leaf {
  std::string id;
  std::size_t meter = 0;  ///< The meter itself, or the one whose rest this is.
  bool is_rest = false;
  EnergyCurve curve;
};

/// The energy of every meter of a node. The first two lists run beside `Inventory::meters`.
struct NodeMeters {
  std::vector<MeterEnergy> energies;
  std::vector<MeterPlace> places;
  std::vector<Leaf> leaves;  ///< They add up to the counted meters at every instant.
  Intervals covered;         ///< When any counted meter was read.

  /// From the first covered instant to the last.
  std::optional<Interval> span() const;
};

/// The result points into `recording`.
NodeMeters measure_node(const Recording& recording, Interval window, const MeterShares& shares = {});

}  // namespace wattline
