#pragma once

#include <vector>

#include "formats/traces/trace.hpp"

namespace wattline::formats {

/// Makes one trace of the files of each session, so that a thread's ranges and its API calls share a track.
std::vector<Trace> joined_by_session(std::vector<Trace> traces);

}  // namespace wattline::formats
