#pragma once

#include <optional>

#include "formats/import.hpp"
#include "formats/text/line_reader.hpp"

namespace wattline::formats {

/// Reads the CSV of amd-smi and rocm-smi, and the table of `amd-smi monitor`. Nothing, with no line consumed,
/// for other input.
std::optional<Recording> read_amd_table(LineReader& lines, const ImportOptions& options);

}  // namespace wattline::formats
