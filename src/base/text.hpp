#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wattline {

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
bool contains(std::string_view text, std::string_view part);
/// Keeps empty parts.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// The whole text, bar surrounding space, as a finite number.
std::optional<double> parse_double(std::string_view text);
/// The whole text, bar surrounding space, as a decimal integer.
std::optional<std::int64_t> parse_integer(std::string_view text);

/// Users' text made safe for a terminal: control characters and invalid UTF-8 become \xNN.
std::string printable(std::string_view text);
/// Valid UTF-8 that keeps different byte strings different: invalid bytes become \xNN.
std::string valid_utf8(std::string_view text);
/// One word of a POSIX shell command.
std::string shell_quoted(std::string_view word);

}  // namespace wattline
