#include "sensors/rapl/domains.hpp"

#include "base/formatted.hpp"

namespace wattline::rapl {
namespace {

Meter describe(MeterKind kind, const Place& place) {
  const std::string suffix =
      formatted("{}{}", place.package, place.die ? formatted("-die{}", *place.die) : "");
  const std::string package = "package" + suffix;
  switch (kind) {
    case MeterKind::package:
      return {.id = package, .description = "CPU package: cores, caches and memory controller"};
    case MeterKind::core:
      return {.id = package + "/core", .parent = package, .description = "CPU cores (on AMD, one core only)"};
    case MeterKind::uncore:
      return {.id = package + "/uncore", .parent = package, .description = "integrated graphics"};
    case MeterKind::dram:
      // sysfs lists it below the package, whose counter does not include it.
      return {.id = "dram" + suffix, .description = "memory attached to " + package};
    default:
      return {.id = place.package == 0 ? "psys" : "psys" + suffix,
              .description = "the platform: CPU, memory and whatever else the board includes"};
  }
}

}  // namespace

Meter domain_meter(MeterKind kind, const Place& place) {
  Meter meter = describe(kind, place);
  meter.kind = kind;
  // Some kernels show one socket's counter once for each of its dies.
  if (place.die.value_or(0) > 0) meter.may_mirror = describe(kind, {place.package, 0}).id;
  return meter;
}

}  // namespace wattline::rapl
