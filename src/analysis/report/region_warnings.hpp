#pragma once

#include "analysis/report/report.hpp"

namespace wattline {

/// What would resolve an unresolved row; empty for any other.
std::string remedy_for(const RegionRow& region);

/// One warning for each cause of unresolved rows.
Warnings region_warnings(const Report& report);

}  // namespace wattline
