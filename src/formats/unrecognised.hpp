#pragma once

#include <string_view>

#include "base/error.hpp"
#include "formats/text/line_reader.hpp"

namespace wattline::formats {

inline constexpr std::string_view known_inputs =
    "give a run folder, a trace, a log of nvidia-smi, dcgmi, amd-smi, rocm-smi, PMT, turbostat or perf stat, "
    "or a table of time_s with power_w or energy_j";

/// Whether a text starts as JSON does.
bool is_json(std::string_view text);

/// Throws for an input that is empty or binary.
void refuse_unless_text(const LineReader& lines, std::string_view remedy);

/// Says what a text input that no importer took seems to be.
Error unrecognised_text(const LineReader& lines);

}  // namespace wattline::formats
