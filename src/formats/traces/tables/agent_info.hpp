#pragma once

#include <filesystem>
#include <optional>

#include "formats/text/line_reader.hpp"
#include "formats/traces/trace.hpp"

namespace wattline::formats {

/// Reads rocprofv3's agent_info.csv as a trace that has devices alone. Nothing for other input.
std::optional<Trace> read_agent_info(LineReader& lines);

/// The agent_info.csv that rocprofv3 wrote beside one of its traces, if it is there.
std::optional<std::filesystem::path> agent_info_beside(const std::filesystem::path& trace);

}  // namespace wattline::formats
