#pragma once

#include <string>

#include "analysis/memory/memory_report.hpp"

namespace wattline {

std::string render_memory_json(const MemoryReport& report);

}  // namespace wattline
