#pragma once

#include <string>

#include "analysis/memory/forecast.hpp"
#include "render/terminal_style.hpp"

namespace wattline {

/// The growth laws, the forecast and the size at which the job stops fitting; empty if there are none.
std::string scaling_section(const Scaling& scaling, const TerminalStyle& style);

}  // namespace wattline
