#pragma once

#include <optional>

#include "formats/import.hpp"
#include "formats/text/line_reader.hpp"

namespace wattline::formats {

/// Reads `nvidia-smi dmon`. Nothing, with no line consumed, for other input.
std::optional<Recording> read_nvidia_dmon(LineReader& lines, const ImportOptions& options);

}  // namespace wattline::formats
