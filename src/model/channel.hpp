#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"

namespace wattline {

/// What a channel reports, and the unit that `Channel::scale` converts to.
enum class Quantity {
  energy,       ///< Cumulative joules.
  power,        ///< Watts.
  power_cap,    ///< Watts.
  temperature,  ///< Degrees Celsius.
  frequency,    ///< Hertz.
  utilisation,  ///< A fraction.
  throttle,     ///< A mask of `throttle_reason` bits.
  cpu_time,     ///< Cumulative seconds.
  other,        ///< Stored for later analyses; `Channel::name` says what it is.
};

/// Why a device runs below its clocks. The values are NVML's; other vendors are mapped onto them.
namespace throttle_reason {
inline constexpr std::uint64_t idle = 0x1;
inline constexpr std::uint64_t power_cap = 0x4;
inline constexpr std::uint64_t hardware_slowdown = 0x8;
inline constexpr std::uint64_t software_thermal = 0x20;
inline constexpr std::uint64_t hardware_thermal = 0x40;
inline constexpr std::uint64_t power_brake = 0x80;
}  // namespace throttle_reason

/// What is known of a sensor before its readings are seen.
struct SensorModel {
  std::optional<Nanos> update_period;  ///< How often the value is refreshed.
  std::optional<Nanos> window;         ///< A gauge is the mean over this long.
};

struct Reading {
  Nanos time = 0;
  double raw = 0;
};

/// Consecutive reads that failed for one reason.
struct ReadFailure {
  Interval when;
  std::uint64_t count = 0;
  std::string reason;
};

/// A position in `Inventory::channels`.
using ChannelIndex = std::uint32_t;

/// One series of raw values that observes a meter.
struct Channel {
  std::string meter;
  std::string name;  ///< Unique on its meter and led by the source, such as "nvml:power.instant".
  Quantity quantity = Quantity::other;
  double scale = 1;                  ///< Units of the quantity per raw unit.
  std::optional<double> wrap_range;  ///< In raw units: what to add when a counter wraps.
  SensorModel model;

  std::vector<Reading> readings;  ///< Successful reads only, in strictly rising time.
  std::vector<ReadFailure> failures;
  /// The median time between reads, where `readings` has had repeats thinned out and no longer shows it.
  std::optional<Nanos> poll_interval;

  void add_failure(Nanos time, std::string_view reason);
};

std::string_view name_of(Quantity quantity);
/// A name from a later release is `other`.
Quantity quantity_named(std::string_view name);

}  // namespace wattline
