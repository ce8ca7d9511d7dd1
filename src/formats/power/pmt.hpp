#pragma once

#include <optional>

#include "formats/import.hpp"
#include "formats/text/line_reader.hpp"

namespace wattline::formats {

/// Reads a dump of the Power Measurement Toolkit. Nothing, with no line consumed, for other input.
std::optional<Recording> read_pmt(LineReader& lines, const ImportOptions& options);

}  // namespace wattline::formats
