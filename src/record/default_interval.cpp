#include "record/default_interval.hpp"

namespace wattline {

Nanos default_interval(const Inventory& inventory) {
  constexpr Nanos fine = 10 * millisecond;
  // Twice for each refresh of 50 ms, and in step with no common one, so that refreshes can still be timed.
  constexpr Nanos relaxed = 23 * millisecond;
  constexpr int most_channels = 8;
  int channels = 0;
  bool any_fast = false;
  for (const Channel& channel : inventory.channels) {
    if (channel.quantity != Quantity::energy && channel.quantity != Quantity::power) continue;
    ++channels;
    any_fast = any_fast || channel.model.update_period.value_or(0) < 2 * relaxed;
  }
  return any_fast && channels <= most_channels ? fine : relaxed;
}

}  // namespace wattline
