#pragma once

#include <optional>

#include "formats/import.hpp"
#include "formats/text/line_reader.hpp"

namespace wattline::formats {

/// Reads a table of `time_s` with `power_w` or `energy_j`. Nothing, with no line consumed, for other input.
std::optional<Recording> read_plain_table(LineReader& lines, const ImportOptions& options);

/// Reads one number of watts per line, as `--query-gpu=power.draw --format=csv,noheader` writes them.
std::optional<Recording> read_bare_watts(LineReader& lines, const ImportOptions& options);

}  // namespace wattline::formats
