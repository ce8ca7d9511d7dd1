#include "base/formatted.hpp"

#include <fmt/format.h>

namespace wattline {

std::string format_packed(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

}  // namespace wattline
