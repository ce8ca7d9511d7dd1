#pragma once

#include <optional>

#include "formats/otf2/archive/definitions.hpp"
#include "formats/text/units.hpp"
#include "model/meter.hpp"

namespace wattline::formats::otf2 {

/// Who measures. Two families may measure the same thing.
enum class Family { gpu_vendor, rapl, powercap, cray, grace, unknown };

/// What a value stands for in time.
enum class Timing {
  instant,             ///< A gauge's sample, or a counter's running total.
  since_last,          ///< The energy, or mean power, of the interval that it ends.
  until_next,          ///< That of the interval that it starts.
  total_or_since_last  ///< Tracers use "accumulated, last" for both. A running total never falls.
};

struct MetricMeaning {
  Unit unit;
  Family family = Family::unknown;
  MeterKind kind = MeterKind::other;
  int index = 0;  ///< Of the GPU, package or socket.
  Timing timing = Timing::instant;
};

/// What a metric measures: by its name where that is well known, since tracers often declare useless units
/// and modes, and else as declared. Nothing for a metric that is not known to be power or energy.
std::optional<MetricMeaning> meaning_of(const MetricMember& member);

/// Whether a metric without a meaning seems to be power or energy all the same.
bool sounds_like_energy(const MetricMember& member);

}  // namespace wattline::formats::otf2
