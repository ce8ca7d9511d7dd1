#pragma once

#include <optional>

#include "formats/import.hpp"
#include "formats/text/line_reader.hpp"

namespace wattline::formats {

/// Reads `dcgmi dmon`. Nothing, with no line consumed, for other input.
std::optional<Recording> read_dcgmi(LineReader& lines, const ImportOptions& options);

}  // namespace wattline::formats
