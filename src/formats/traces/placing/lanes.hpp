#pragma once

#include <span>
#include <vector>

#include "formats/traces/placing/launches.hpp"
#include "model/events.hpp"

namespace wattline::formats {

/// Makes one timeline of traces whose times are on one axis and whose tracks name `Device::id`s. A thread is
/// one lane. A stream has as many as it runs kernels at once.
Timeline lay_out_traces(std::span<const Trace> traces, std::vector<Launch> launches);

}  // namespace wattline::formats
