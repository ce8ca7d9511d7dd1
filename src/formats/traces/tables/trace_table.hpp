#pragma once

#include <optional>

#include "formats/text/line_reader.hpp"
#include "formats/traces/trace.hpp"

namespace wattline::formats {

/// Reads a CSV timeline of nvprof, Nsight Systems or rocprof. Nothing for other input.
std::optional<Trace> read_trace_table(LineReader& lines);

}  // namespace wattline::formats
