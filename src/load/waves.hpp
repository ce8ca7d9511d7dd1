#pragma once

#include <vector>

#include "base/time.hpp"

namespace wattline {

struct Wave {
  Nanos rest = 0;
  Nanos burst = 0;
};

/// Square waves that fill about `duration`, the same on every machine. Their lengths are random, so that no
/// rhythm of the load can pass for the sensor's: mostly 4 to 200 ms, whose edges fall within a short window,
/// and now and then up to 1.6 s, in which a slow average settles.
std::vector<Wave> plan_waves(Nanos duration);

}  // namespace wattline
