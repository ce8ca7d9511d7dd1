#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <vector>

#include "formats/otf2/archive/definitions.hpp"
#include "formats/otf2/archive/packed_events.hpp"
#include "model/channel.hpp"

namespace wattline::formats::otf2 {

/// The values of one member of one metric, as one location recorded them.
struct MetricSeries {
  OTF2_MetricRef metric = 0;
  OTF2_MetricMemberRef member = 0;
  std::vector<Reading> readings;  ///< Time never falls, but may stand still.
};

/// What one pass over a location shows.
struct LocationScan {
  std::vector<MetricSeries> series;
  std::vector<OTF2_RegionRef> regions;  ///< Those that occur.
  /// All its events, unless they did not fit in the cache.
  std::optional<std::vector<PackedEvents>> events;
  bool damaged = false;
};

struct ScanPlan {
  /// The members to keep, and whether their readings may be thinned out.
  std::map<OTF2_MetricMemberRef, bool> members;
  std::size_t cache_bytes = 0;
};

/// Reads every location once, on several threads. The result is in the order of `Definitions::locations`.
std::vector<LocationScan> scan_locations(const Definitions& definitions, const ScanPlan& plan);

}  // namespace wattline::formats::otf2
