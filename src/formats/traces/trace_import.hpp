#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "formats/text/line_reader.hpp"
#include "formats/traces/trace.hpp"

namespace wattline::formats {

/// Reads another profiler's timeline, in whichever format. Nothing for other input, which stays unread.
std::optional<Trace> read_trace(LineReader& lines);

/// The traces in a folder and in those directly inside it. Other files are passed over.
std::vector<Trace> read_traces_in(const std::filesystem::path& folder);

}  // namespace wattline::formats
