#pragma once

#include <optional>

#include "formats/import.hpp"
#include "formats/text/line_reader.hpp"

namespace wattline::formats {

/// Reads the JSON of amd-smi and rocm-smi, and rocm-smi's lines of names and values. Nothing, with no line
/// consumed, for other input.
std::optional<Recording> read_amd_records(LineReader& lines, const ImportOptions& options);

}  // namespace wattline::formats
