#include "formats/regions/device_names.hpp"

#include <algorithm>

#include "base/formatted.hpp"
#include "base/text.hpp"

namespace wattline::formats {
namespace {

bool is_called(const Device& device, const std::string& lower_text) {
  std::vector<std::string> names = device.aliases;
  names.insert(names.end(),
               {device.id, device.meter, device.uuid, device.pci_address, "0000" + device.pci_address});
  // A plain table's "0" and "gpu0" are the same device.
  names.insert(names.end(),
               {"gpu" + device.id, to_lower(device.id).starts_with("gpu") ? device.id.substr(3) : ""});
  if (device.index)
    names.insert(names.end(), {formatted("{}", *device.index), formatted("gpu{}", *device.index)});
  return std::ranges::any_of(names, [&](const std::string& name) { return to_lower(name) == lower_text; });
}

}  // namespace

const Device* device_called(const std::vector<Device>& devices, std::string_view text) {
  if (text.empty()) return nullptr;
  auto found = std::ranges::find(devices, text, &Device::id);
  if (found == devices.end())
    found = std::ranges::find_if(devices,
                                 [&](const Device& device) { return is_called(device, to_lower(text)); });
  return found == devices.end() ? nullptr : &*found;
}

bool is_one_bare_meter(const Inventory& inventory) {
  return inventory.devices.empty() && inventory.meters.size() == 1 &&
         inventory.meters.front().kind == MeterKind::other;
}

}  // namespace wattline::formats
