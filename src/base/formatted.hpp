#pragma once

#include <fmt/core.h>

#include <string>

namespace wattline {

std::string format_packed(fmt::string_view pattern, fmt::format_args arguments);

/// fmt::format, with fmt's machinery compiled once instead of in every file that calls it.
template <typename... Arguments>
std::string formatted(fmt::format_string<const Arguments&...> pattern, const Arguments&... arguments) {
#if FMT_VERSION >= 100000
  return format_packed(pattern.get(), fmt::make_format_args(arguments...));
#else
  return format_packed(pattern, fmt::make_format_args(arguments...));
#endif
}

}  // namespace wattline
