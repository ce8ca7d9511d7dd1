#pragma once

#include <string>
#include <string_view>

#include "formats/import.hpp"

namespace wattline::formats {

/// The meter of a package, core, uncore, dram or platform domain, named as a recording names it. `place` is a
/// socket's number, or empty for the sum over all.
Meter rapl_meter(MeterKind kind, std::string_view place);

/// Makes each joule of a log's RAPL meters count once. Throws where only the platform's meter is left and the
/// user has not chosen it.
void settle_rapl_meters(Inventory& inventory, std::string_view file, const ImportOptions& options);

}  // namespace wattline::formats
