#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "analysis/energy/competition.hpp"

namespace wattline {

/// The largest piece of the total that lies in one pool: a meter with all its parts or, where those are in
/// several pools, its rest. Fits, idle levels and error bars are found for each.
struct Source {
  std::size_t meter = 0;
  std::size_t pool = 0;
  std::vector<std::size_t> leaves;
  bool is_whole = true;  ///< Only then has it a sensor of its own.
  /// For a part of a meter that is split over pools: that meter's rest, which must absorb any correction.
  std::optional<std::size_t> enclosing_rest;
  EnergyCurve curve;
  double resolution_s = 0;
};

std::vector<Source> find_sources(const NodeMeters& node, const Competition& competition);

/// Whose activities explain each pool's power: its streams if it has any, else its threads.
std::vector<Taker> explaining_takers(const Competition& competition);

/// One watt throughout these intervals, so that a share of it is a share of time.
EnergyCurve unit_curve(const Intervals& intervals);

}  // namespace wattline
