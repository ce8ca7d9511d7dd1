#pragma once

#include <string>

#include "analysis/memory/tune_search.hpp"
#include "render/terminal_style.hpp"

namespace wattline {

std::string render_tune(const TuneResult& result, const TerminalStyle& style);

}  // namespace wattline
