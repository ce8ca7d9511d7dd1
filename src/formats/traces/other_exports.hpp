#pragma once

#include "formats/text/line_reader.hpp"

namespace wattline::formats {

/// Throws for a profiler's summary or database, saying which export holds a timeline that can be read.
void refuse_other_exports(const LineReader& lines);

}  // namespace wattline::formats
