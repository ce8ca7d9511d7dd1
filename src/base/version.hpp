#pragma once

#include <string_view>

namespace wattline {

std::string_view version();

}  // namespace wattline
