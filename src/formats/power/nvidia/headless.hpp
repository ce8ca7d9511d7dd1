#pragma once

#include <optional>

#include "formats/table/layout.hpp"

namespace wattline::formats {

/// Names the columns of a `--query-gpu` log without a header by what their cells look like. Nothing for other
/// input. Throws where more than one column may be the power.
std::optional<TableLayout> infer_nvidia_columns(const LineReader& lines, const TableHints& hints);

}  // namespace wattline::formats
