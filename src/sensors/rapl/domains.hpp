#pragma once

#include <optional>

#include "model/channel.hpp"
#include "model/meter.hpp"

namespace wattline::rapl {

/// The package, or the die of a package, that a RAPL domain belongs to.
struct Place {
  int package = 0;
  std::optional<int> die;
};

inline constexpr SensorModel counter_model{.update_period = millisecond};

/// The meter of a package, core, uncore, dram or platform domain, the same through powercap and perf events.
Meter domain_meter(MeterKind kind, const Place& place);

}  // namespace wattline::rapl
