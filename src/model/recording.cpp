#include "model/recording.hpp"

#include <algorithm>

namespace wattline {

std::optional<Nanos> start_of(const Recording& recording) {
  std::optional<Nanos> start = recording.start;
  if (start) return start;
  for (const Channel& channel : recording.inventory.channels) {
    if (channel.readings.empty()) continue;
    start = std::min(start.value_or(channel.readings.front().time), channel.readings.front().time);
  }
  return start;
}

}  // namespace wattline
