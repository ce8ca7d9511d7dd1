#include "model/meter.hpp"

#include "model/enum_names.hpp"

namespace wattline {
namespace {

constexpr std::array<std::string_view, 15> kind_names{"node", "platform", "module",     "socket", "package",
                                                      "cpu",  "core",     "uncore",     "sysio",  "dram",
                                                      "gpu",  "apu",      "gpu_memory", "other",  "rest"};
static_assert(kind_names.size() == static_cast<std::size_t>(MeterKind::rest) + 1);

}  // namespace

std::string_view name_of(MeterKind kind) {
  return kind_names.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(Origin origin) {
  return origin == Origin::measured ? "measured" : "modelled";
}

MeterKind meter_kind_named(std::string_view name) {
  return enumerator_named(kind_names, name, MeterKind::other);
}

}  // namespace wattline
