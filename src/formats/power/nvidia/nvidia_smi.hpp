#pragma once

#include <optional>

#include "formats/import.hpp"
#include "formats/text/line_reader.hpp"

namespace wattline::formats {

/// Reads the CSV of `nvidia-smi --query-gpu`. Nothing, with no line consumed, for other input.
std::optional<Recording> read_nvidia_smi(LineReader& lines, const ImportOptions& options);

/// The same with `noheader`, where the cells show what they are.
std::optional<Recording> read_headless_nvidia_smi(LineReader& lines, const ImportOptions& options);

}  // namespace wattline::formats
