#pragma once

#include <cstddef>
#include <string>

#include "analysis/report/report.hpp"
#include "render/terminal_style.hpp"

namespace wattline {

/// The ranks, and what they spent waiting for each other. Empty where there is nothing to show.
std::string ranks_section(const Report& report, const TerminalStyle& style, std::size_t most_rows);

}  // namespace wattline
