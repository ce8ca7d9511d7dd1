#pragma once

#include <cstddef>
#include <map>
#include <numeric>
#include <utility>
#include <vector>

namespace wattline {

/// Union-find over the numbers below a limit.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t limit) : parents_(limit) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  void join(std::size_t a, std::size_t b) { parents_[root_of(a)] = root_of(b); }

  /// The sets with more than one member, each in rising order.
  std::vector<std::vector<std::size_t>> joined_sets() {
    std::map<std::size_t, std::vector<std::size_t>> members;
    for (std::size_t item = 0; item < parents_.size(); ++item) members[root_of(item)].push_back(item);
    std::vector<std::vector<std::size_t>> sets;
    for (auto& [root, set] : members) {
      if (set.size() > 1) sets.push_back(std::move(set));
    }
    return sets;
  }

 private:
  std::size_t root_of(std::size_t item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }

  std::vector<std::size_t> parents_;
};

}  // namespace wattline
