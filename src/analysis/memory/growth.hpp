#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/memory/memory_use.hpp"
#include "base/time.hpp"

namespace wattline {

/// Whose memory it is.
struct MemorySource {
  std::string call;  ///< Empty for the program's heap.
  bool is_shared = false;
  /// Resident pages that no new block explains: from plain mmap, or older blocks touched only now.
  bool is_unowned = false;

  auto operator<=>(const MemorySource&) const = default;
  /// Such as "MPI's heap in MPI_Recv".
  std::string text() const;
};

/// The most worrying first.
enum class GrowthKind : std::uint8_t {
  leak,   ///< Keeps rising until the end.
  flood,  ///< Taken while the rank took in messages.
  pool,   ///< Fills bit by bit, then stays.
  step,   ///< Taken at once, and kept.
  brief,  ///< Taken, and mostly given back.
};
std::string_view name_of(GrowthKind kind);

struct Growth {
  MemorySource source;
  GrowthKind kind = GrowthKind::step;
  double bytes = 0;  ///< At its highest; for a leak, what it gained between the two times.
  double kept_bytes = 0;
  double from_s = 0;
  double to_s = 0;
  std::optional<double> bytes_per_s;  ///< Set if it was still rising at the end.
};

/// What one source holds at a rank's end, and how much of that is from the second half of its life.
struct Gain {
  MemorySource source;
  double bytes = 0;
  double late_bytes = 0;
  double late_s = 0;
};

/// Samples are in order of time, and there is at least one. Times count from `origin`. MPI's start-up is no
/// growth.
std::vector<Growth> find_growth(std::span<const MemorySample> samples, Nanos origin);
std::vector<Gain> find_gains(std::span<const MemorySample> samples);

}  // namespace wattline
