#pragma once

#include <optional>

#include "formats/import.hpp"
#include "formats/text/line_reader.hpp"

namespace wattline::formats {

/// Reads a power log of any known tool, in text or JSON. Nothing, with no line consumed, for other input.
std::optional<Recording> read_power_log(LineReader& lines, const ImportOptions& options);

}  // namespace wattline::formats
