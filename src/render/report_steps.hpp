#pragma once

#include <string>

#include "analysis/report/report.hpp"
#include "render/terminal_style.hpp"

namespace wattline {

// Each is empty unless the report has several.
std::string steps_section(const Report& report, const TerminalStyle& style, std::size_t most_rows);
std::string nodes_section(const Report& report, const TerminalStyle& style, std::size_t most_rows);

}  // namespace wattline
