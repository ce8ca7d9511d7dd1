#include "model/inventory.hpp"

#include <algorithm>

namespace wattline {
namespace {

template <typename Meters>
auto* meter_in(Meters& meters, std::string_view id) {
  const auto found = std::ranges::find(meters, id, &Meter::id);
  return found == meters.end() ? nullptr : &*found;
}

}  // namespace

const Meter* Inventory::find_meter(std::string_view id) const {
  return meter_in(meters, id);
}

Meter* Inventory::find_meter(std::string_view id) {
  return meter_in(meters, id);
}

}  // namespace wattline
