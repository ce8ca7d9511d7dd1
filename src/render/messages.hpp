#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/warning.hpp"
#include "render/terminal_style.hpp"

namespace wattline {

/// The words as a shell takes them, safe for a terminal.
std::string command_line(const std::vector<std::string>& words);

/// Thousands of nodes may each have a warning of their own, so the rest of a kind are only counted.
std::string warning_lines(const Warnings& warnings, std::string_view lead, const TerminalStyle& style,
                          std::size_t most_of_a_kind);

}  // namespace wattline
