#pragma once

#include <cstdint>
#include <optional>

#include "base/time.hpp"

namespace wattline::formats::otf2 {

/// Turns ticks into nanoseconds since the start of the trace, to within one, and without a division.
class TraceClock {
 public:
  TraceClock() = default;
  /// `ticks_per_second` must not be zero.
  TraceClock(std::uint64_t ticks_per_second, std::uint64_t first_tick)
      : first_tick_(first_tick),
        whole_(nanos_per_second / ticks_per_second),
        fraction_(static_cast<std::uint64_t>(
            ((Wide{nanos_per_second % ticks_per_second} << 64U) + ticks_per_second - 1) / ticks_per_second)) {
  }

  /// Nothing for a tick that is a century away.
  std::optional<Nanos> time_of(std::uint64_t tick) const {
    const bool early = tick < first_tick_;
    const Wide ticks = early ? first_tick_ - tick : tick - first_tick_;
    const Wide nanos = ticks * whole_ + ((ticks * fraction_) >> 64U);
    if (nanos >> 62U != 0) return std::nullopt;
    return early ? -static_cast<Nanos>(nanos) : static_cast<Nanos>(nanos);
  }

 private:
  __extension__ using Wide = unsigned __int128;
  static constexpr std::uint64_t nanos_per_second = second;

  std::uint64_t first_tick_ = 0;
  // Nanoseconds per tick, as a fixed-point number.
  std::uint64_t whole_ = 1;
  std::uint64_t fraction_ = 0;
};

}  // namespace wattline::formats::otf2
