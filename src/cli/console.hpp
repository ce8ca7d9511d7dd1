#pragma once

#include <string_view>

#include "render/terminal_style.hpp"

namespace wattline {

/// Writes a command's result to stdout. Throws `Error` if it cannot, as on a full disk.
void print_result(std::string_view text);

/// Writes "wattline: message" to stderr, as one line of plain text.
void print_message(std::string_view message);

/// Colour and width for a descriptor: colour only on a terminal, and not under NO_COLOR.
TerminalStyle terminal_style_of(int descriptor);

}  // namespace wattline
