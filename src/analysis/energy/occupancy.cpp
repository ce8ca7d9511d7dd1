#include "analysis/energy/occupancy.hpp"

#include <utility>

namespace wattline {

Occupancy::Occupancy(std::size_t activities, Nanos grain, std::size_t most_stints)
    : stints_(activities), grain_(std::max<Nanos>(grain, 1)), most_stints_(most_stints + 2 * activities) {}

void Occupancy::coarsen() {
  while (count_ > most_stints_ / 4 * 3 && grain_ < all_time.end / 2) {
    grain_ *= 2;
    count_ = 0;
    for (std::vector<Stint>& stints : stints_) {
      for (const Stint& stint : std::exchange(stints, {})) join(stints, stint);
      count_ += stints.size();
    }
  }
}

}  // namespace wattline
