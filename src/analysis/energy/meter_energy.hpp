#pragma once

#include <optional>

#include "analysis/energy/channel_energy.hpp"
#include "model/recording.hpp"

namespace wattline {

/// What a counter and a gauge of one meter gave over the same time.
struct CrossCheck {
  double counter_j = 0;
  double gauge_j = 0;
};

/// A meter's energy, from the best of its channels.
struct MeterEnergy {
  const Channel* channel = nullptr;  ///< Null where no channel gives joules.
  ChannelEnergy energy;              ///< Its curve is cut to the window.
  std::optional<Nanos> update_period;
  /// The shortest stretch of time whose energy the channel can show.
  Nanos resolution = 0;
  std::optional<CrossCheck> cross_check;
  Warnings warnings;  ///< On the choice of channel.
};

/// Takes a counter where one advances and agrees with the meter's power, else the most prompt gauge.
MeterEnergy meter_energy(const Recording& recording, const Meter& meter, Interval window);

}  // namespace wattline
