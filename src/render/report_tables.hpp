#pragma once

#include <cstddef>
#include <string>

#include "analysis/report/report.hpp"
#include "render/terminal_style.hpp"

// The sections of a terminal report. Each is empty where it has nothing to show, and lists at most
// `most_rows`.
namespace wattline {

std::string meters_section(const Report& report, const TerminalStyle& style);
std::string regions_section(const Report& report, const TerminalStyle& style, std::size_t most_rows);
std::string groups_section(const Report& report, const TerminalStyle& style, std::size_t most_rows);
std::string sensors_section(const Report& report, const TerminalStyle& style, std::size_t most_rows);
std::string split_section(const Report& report, const TerminalStyle& style, std::size_t most_rows);

}  // namespace wattline
