#pragma once

#include <optional>

#include "formats/import.hpp"
#include "formats/table/layout.hpp"

namespace wattline::formats {

struct BareWatts {
  TableLayout layout;
  Warnings warnings;
};

/// How a file of one number a line is written. Nothing for other input. Throws where its commas may be
/// decimal marks or separators.
std::optional<BareWatts> find_bare_watts(const LineReader& lines, const ImportOptions& options);

}  // namespace wattline::formats
