#include "analysis/ledger/sources.hpp"

#include <algorithm>

namespace wattline {
namespace {

bool lies_within(const NodeMeters& node, std::size_t meter, std::size_t whole) {
  std::optional<std::size_t> above = meter;
  while (above && *above != whole) above = node.places[*above].part_of;
  return above.has_value();
}

}  // namespace

std::vector<Source> find_sources(const NodeMeters& node, const Competition& competition) {
  std::vector<std::size_t> pool_of(node.leaves.size());
  for (std::size_t pool = 0; pool < competition.pools.size(); ++pool) {
    for (const std::size_t leaf : competition.pools[pool]) pool_of[leaf] = pool;
  }

  // Leaves are in tree order, so a meter's own leaf is followed by those of its parts.
  std::vector<Source> sources;
  for (std::size_t first = 0; first < node.leaves.size(); first += sources.back().leaves.size()) {
    const Leaf& leaf = node.leaves[first];
    const MeterEnergy& energy = node.energies[leaf.meter];
    Source source{.meter = leaf.meter, .pool = pool_of[first], .resolution_s = to_seconds(energy.resolution)};
    for (std::size_t next = first;
         next < node.leaves.size() && lies_within(node, node.leaves[next].meter, leaf.meter); ++next) {
      source.leaves.push_back(next);
      source.is_whole = source.is_whole && pool_of[next] == source.pool;
    }
    if (!source.is_whole) source.leaves = {first};
    source.curve = source.is_whole ? energy.energy.curve.within(leaf.curve.covered()) : leaf.curve;
    if (const auto whole = node.places[leaf.meter].part_of) {
      source.enclosing_rest = std::ranges::find(node.leaves, *whole, &Leaf::meter) - node.leaves.begin();
    }
    sources.push_back(std::move(source));
  }
  return sources;
}

std::vector<Taker> explaining_takers(const Competition& competition) {
  std::vector<Taker> takers(competition.pools.size(), thread_taker);
  for (const Claim& claim : competition.claims) {
    if (claim.taker != stream_taker) continue;
    for (const std::size_t pool : claim.pools) takers[pool] = stream_taker;
  }
  return takers;
}

EnergyCurve unit_curve(const Intervals& intervals) {
  EnergyCurve curve;
  for (const Interval& interval : intervals) curve.extend(interval, to_seconds(interval.length()));
  return curve;
}

}  // namespace wattline
