#pragma once

#include <string>
#include <string_view>

#include "model/meter.hpp"

namespace wattline {

/// The exclusion of a GPU that the job's control group withholds.
inline constexpr std::string_view closed_to_job = "not open to this job";

/// The same, for the module around such a GPU.
inline constexpr std::string_view gpu_closed_to_job = "its GPU is not open to this job";

inline constexpr std::string_view overlap_lead = "overlaps ";

/// Keeps a meter whose joules another one has out of the total. An exclusion also keeps out every meter above
/// it, so the meter leaves the tree.
inline void set_aside(Meter& meter, std::string_view counted_instead) {
  meter.parent.clear();
  meter.exclusion = std::string(overlap_lead).append(counted_instead);
}

/// As against a meter that is excluded for being another job's.
inline bool is_set_aside(const Meter& meter) {
  return meter.exclusion.starts_with(overlap_lead);
}

}  // namespace wattline
