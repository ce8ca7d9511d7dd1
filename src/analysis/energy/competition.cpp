#include "analysis/energy/competition.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

namespace wattline {
namespace {

/// The device meter that a leaf belongs to; unset for the host's leaves.
using Owner = std::optional<std::size_t>;

class Planner {
 public:
  Planner(const Recording& recording, const NodeMeters& node) : inventory_(recording.inventory), node_(node) {
    for (const Device& device : inventory_.devices) {
      const Meter* meter = inventory_.find_meter(device.meter);
      if (meter == nullptr) continue;
      meter_of_device_[device.id] = meter - inventory_.meters.data();
      device_meters_.insert(meter - inventory_.meters.data());
    }
    for (const Leaf& leaf : node.leaves) {
      Owner owner = leaf.meter;
      while (owner && !device_meters_.contains(*owner)) owner = node.places[*owner].parent;
      owners_.push_back(owner);
    }
  }

  Competition plan(const std::vector<Lane>& lanes) const {
    Competition competition;
    using LaneSort = std::tuple<std::optional<std::string>, std::optional<std::vector<std::string>>, bool>;
    std::map<LaneSort, std::size_t> claim_of_sort;
    std::vector<std::vector<std::size_t>> claims_on_leaf(node_.leaves.size());
    for (const Lane& lane : lanes) {
      const auto [sort, is_new] = claim_of_sort.try_emplace(
          {lane.device, lane.visible_devices, lane.kernels_traced}, competition.claims.size());
      competition.claim_of_lane.push_back(sort->second);
      if (!is_new) continue;
      std::vector<std::size_t> leaves;
      for (std::size_t leaf = 0; leaf < owners_.size(); ++leaf) {
        if (!competes(lane, owners_[leaf])) continue;
        leaves.push_back(leaf);
        claims_on_leaf[leaf].push_back(sort->second);
      }
      competition.claims.push_back(claim_on(leaves, lane.device ? stream_taker : thread_taker));
    }

    std::map<std::vector<std::size_t>, std::vector<std::size_t>> leaves_by_claims;
    for (std::size_t leaf = 0; leaf < owners_.size(); ++leaf)
      leaves_by_claims[claims_on_leaf[leaf]].push_back(leaf);
    for (auto& [claims, leaves] : leaves_by_claims) {
      for (const std::size_t claim : claims)
        competition.claims[claim].pools.push_back(competition.pools.size());
      competition.pools.push_back(std::move(leaves));
    }
    return competition;
  }

 private:
  bool measures(std::size_t meter, const std::string& device) const {
    const auto found = meter_of_device_.find(device);
    return found != meter_of_device_.end() && found->second == meter;
  }

  bool competes(const Lane& lane, Owner owner) const {
    if (lane.device) return owner && measures(*owner, *lane.device);
    if (!owner) return true;
    // An APU's meter covers the CPU too, so threads take it whenever no kernel does.
    if (lane.kernels_traced && inventory_.meters[*owner].kind != MeterKind::apu) return false;
    return !lane.visible_devices ||
           std::ranges::any_of(*lane.visible_devices,
                               [&](const std::string& device) { return measures(*owner, device); });
  }

  /// The meters whose readings decide the sum of these leaves. A part only divides its whole, so a slow or
  /// failing part does not matter to one who takes the whole.
  std::set<std::size_t> deciding_meters(const std::vector<std::size_t>& leaves) const {
    std::set<std::size_t> claimed;
    for (const std::size_t leaf : leaves) claimed.insert(node_.leaves[leaf].meter);
    std::set<std::size_t> deciding;
    for (const std::size_t meter : claimed) {
      const auto whole = node_.places[meter].part_of;
      if (!whole || !claimed.contains(*whole)) deciding.insert(meter);
    }
    return deciding;
  }

  Claim claim_on(const std::vector<std::size_t>& leaves, Taker taker) const {
    Claim claim{.taker = taker};
    Intervals any;
    Intervals all = leaves.empty() ? Intervals{} : Intervals{all_time};
    Intervals bridged;
    for (const std::size_t meter : deciding_meters(leaves)) {
      const MeterEnergy& energy = node_.energies[meter];
      const Intervals& covered = std::ranges::find(node_.leaves, meter, &Leaf::meter)->curve.covered();
      claim.resolution = std::max(claim.resolution, energy.resolution);
      any = united(any, covered);
      all =
          intersection(intersection(all, covered), complement(energy.energy.possible_hidden_wraps, all_time));
      bridged = united(bridged, energy.energy.bridged_gaps);
    }
    const Intervals flawless = intersection(all, complement(bridged, all_time));
    if (!flawless.empty()) claim.flawless = std::ranges::max(flawless, {}, &Interval::length);
    claim.any_covered = IntervalIndex(std::move(any));
    claim.all_covered = IntervalIndex(std::move(all));
    claim.bridged_gaps = IntervalIndex(std::move(bridged));
    return claim;
  }

  const Inventory& inventory_;
  const NodeMeters& node_;
  std::map<std::string, std::size_t> meter_of_device_;
  std::set<std::size_t> device_meters_;
  std::vector<Owner> owners_;
};

}  // namespace

Competition plan_competition(const Recording& recording, const NodeMeters& node) {
  return Planner(recording, node).plan(recording.timeline.lanes);
}

}  // namespace wattline
