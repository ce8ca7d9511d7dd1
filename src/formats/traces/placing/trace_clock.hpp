#pragma once

#include <span>

#include "formats/import.hpp"
#include "formats/traces/trace.hpp"

namespace wattline::formats {

/// Moves traces to the time axis of the recording's readings, and warns of whatever that assumes. Throws
/// `Error`, naming the flag that settles it, where nothing ties the clocks together or the times do not meet.
void place_on_axis(std::span<Trace> traces, const ImportOptions& options, Recording& recording);

}  // namespace wattline::formats
