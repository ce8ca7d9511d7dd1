#pragma once

#include <optional>

#include "formats/text/line_reader.hpp"
#include "formats/traces/trace.hpp"

namespace wattline::formats {

/// Reads Chrome's trace event JSON, which PyTorch's profiler writes too. Nothing for other input.
std::optional<Trace> read_chrome_trace(LineReader& lines);

}  // namespace wattline::formats
