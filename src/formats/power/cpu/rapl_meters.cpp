#include "formats/power/cpu/rapl_meters.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/formatted.hpp"

namespace wattline::formats {

Meter rapl_meter(MeterKind kind, std::string_view place) {
  const std::string package = formatted("package{}", place);
  switch (kind) {
    case MeterKind::package:
      return {.id = package, .kind = kind, .description = place.empty() ? "all CPU packages" : "CPU package"};
    case MeterKind::core:
      return {.id = package + "/core", .kind = kind, .parent = package, .description = "CPU cores"};
    case MeterKind::uncore:
      return {
          .id = package + "/uncore", .kind = kind, .parent = package, .description = "integrated graphics"};
    case MeterKind::dram:
      return {.id = formatted("dram{}", place), .kind = kind, .description = "memory"};
    default:
      return {.id = formatted("psys{}", place == "0" ? "" : place),
              .kind = MeterKind::platform,
              .description = "the platform: CPU, memory and whatever else the board includes"};
  }
}

void settle_rapl_meters(Inventory& inventory, std::string_view file, const ImportOptions& options) {
  auto& meters = inventory.meters;
  const bool has_package = std::ranges::count(meters, MeterKind::package, &Meter::kind) > 0;
  for (Meter& meter : meters) {
    if (meter.parent.empty() || inventory.find_meter(meter.parent) != nullptr) continue;
    meter.parent.clear();
    if (has_package) meter.exclusion = "part of a package, which the log does not name";
  }
  if (std::ranges::count(meters, MeterKind::platform, &Meter::kind) < std::ssize(meters)) return;
  if (!options.column) {
    throw Error::in_file(file, "it has only psys, whose extent varies by board and which is never counted",
                         "log the package too, or choose psys with --column");
  }
  for (Meter& meter : meters) meter.kind = MeterKind::other;
}

}  // namespace wattline::formats
