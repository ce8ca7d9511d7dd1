#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace wattline::amd {

/// Joules for each count of the energy accumulator.
inline constexpr double accumulator_unit_j = 1.0 / 65536;

/// What wattline takes from a `gpu_metrics` table. A field that the table lacks or leaves blank is unset.
struct GpuMetrics {
  using Value = std::optional<std::int64_t>;

  Value energy;
  Value power_w;
  Value hotspot_c;
  Value memory_c;
  Value graphics_percent;
  Value memory_percent;
  Value graphics_mhz;
  Value memory_mhz;
  /// Revision 1.3: bits 0 to 7 for power, 16 to 23 for current and 32 to 47 for temperature.
  Value throttle_bits;
  /// From 1.6: counts of time limited by PROCHOT, power, and the heat of the socket, regulators and memory.
  std::array<Value, 5> throttle_residencies;
  /// Radeon cards fill in voltages. Instinct cards, whose accumulator has a known unit, do not.
  bool has_voltages = false;
};

struct Revision {
  int format = 0;  ///< 1 for a discrete GPU or MI300A; 2 and 3 for a processor's integrated graphics.
  int content = 0;
};

std::optional<Revision> revision_of(std::string_view table);

/// Reads revisions 1.3 to 1.9, without allocating. Refuses any other, and a table that is cut or malformed.
std::optional<GpuMetrics> parse_gpu_metrics(std::string_view table);

}  // namespace wattline::amd
