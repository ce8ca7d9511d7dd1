#pragma once

#include <span>

#include "formats/import.hpp"
#include "formats/traces/trace.hpp"

namespace wattline::formats {

/// Makes the traces' tracks name devices of the recording: by --trace-device, UUID or bus id, or as the only
/// GPU on both sides. Any other becomes a device that nothing measures, with a warning. Throws `Error` for a
/// bad --trace-device.
void tie_trace_devices(std::span<Trace> traces, const ImportOptions& options, Recording& recording);

}  // namespace wattline::formats
