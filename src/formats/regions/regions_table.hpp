#pragma once

#include "formats/import.hpp"
#include "formats/text/line_reader.hpp"

namespace wattline::formats {

/// Makes a table of name, start and end the timeline of `recording`. False for other input.
bool read_regions_table(LineReader& lines, const ImportOptions& options, Recording& recording);

}  // namespace wattline::formats
