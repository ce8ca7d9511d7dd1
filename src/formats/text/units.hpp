#pragma once

#include <optional>
#include <string_view>

#include "base/time.hpp"
#include "model/channel.hpp"

namespace wattline::formats {

/// A unit of power or energy.
struct Unit {
  Quantity quantity = Quantity::power;
  double scale = 1;  ///< Watts or joules.
};

inline constexpr Unit watts{Quantity::power, 1};
inline constexpr Unit joules{Quantity::energy, 1};

/// "W", "mJ", "kWh", "microwatts" and the like, in any letter case. "MW" and "MJ" are unknown, since they
/// may be mega, or milli in capitals.
std::optional<Unit> unit_named(std::string_view name);
/// The length of "s", "ms", "min" and the like.
std::optional<Nanos> time_unit_named(std::string_view name);

}  // namespace wattline::formats
