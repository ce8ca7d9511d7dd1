#pragma once

#include <memory>
#include <vector>

#include "formats/otf2/archive/scan.hpp"
#include "formats/otf2/archive/topology.hpp"
#include "model/recording.hpp"

namespace wattline::formats::otf2 {

struct ScannedLocation {
  const Location* location = nullptr;
  LocationScan scan;
};

/// Gives a node's recording its lanes, activities and events, and the devices that its streams run on. It
/// takes the cached events out of `locations`.
void add_timeline(Recording& recording, const std::shared_ptr<const Definitions>& definitions,
                  const Topology& topology, std::vector<ScannedLocation>& locations);

}  // namespace wattline::formats::otf2
