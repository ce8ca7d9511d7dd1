#pragma once

#include <string>

#include "analysis/memory/tune_search.hpp"

namespace wattline {

std::string render_tune_json(const TuneResult& result);

}  // namespace wattline
