#pragma once

#include <optional>

#include "formats/import.hpp"
#include "formats/text/line_reader.hpp"

namespace wattline::formats {

/// Reads turbostat. Nothing, with no line consumed, for other input.
std::optional<Recording> read_turbostat(LineReader& lines, const ImportOptions& options);

}  // namespace wattline::formats
