#include "analysis/energy/cadence.hpp"
#include "analysis/energy/channel_energy.hpp"

namespace wattline {

ChannelEnergy gauge_energy(const Channel& channel) {
  ChannelEnergy energy;
  const Nanos longest = gap_threshold(channel);
  const Reading* previous = nullptr;
  for (const Reading& reading : channel.readings) {
    if (reading.raw < 0) {
      energy.discarded.push_back(reading.time);
      continue;
    }
    if (previous != nullptr && reading.time - previous->time <= longest) {
      const Interval stretch{previous->time, reading.time};
      energy.curve.extend(stretch,
                          (previous->raw + reading.raw) / 2 * channel.scale * to_seconds(stretch.length()));
    }
    previous = &reading;
  }
  return energy;
}

}  // namespace wattline
