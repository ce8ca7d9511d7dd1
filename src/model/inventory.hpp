#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/channel.hpp"
#include "model/meter.hpp"

namespace wattline {

/// A source of readings that the node lacks or withholds.
struct AbsentSource {
  std::string source;  ///< Such as "nvml" or "rapl-powercap".
  std::string reason;
  std::string remedy;
  /// The hardware is there and nothing else measures it, so the total lacks it and reports say so.
  bool leaves_energy_unmeasured = false;
};

/// What a node has, and what measures it.
struct Inventory {
  std::vector<Device> devices;
  std::vector<Meter> meters;
  /// For joules, a meter's counters come first, then its gauges by rising window, then this order.
  std::vector<Channel> channels;
  std::vector<AbsentSource> absent;

  const Meter* find_meter(std::string_view id) const;
  Meter* find_meter(std::string_view id);
};

}  // namespace wattline
