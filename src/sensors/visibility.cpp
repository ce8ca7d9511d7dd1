#include "sensors/visibility.hpp"

#include <algorithm>
#include <initializer_list>
#include <tuple>

#include "base/text.hpp"

namespace wattline {
namespace {

using Devices = std::vector<const Device*>;

/// The value of the first of these variables that is set.
std::optional<std::string_view> first_set(const Environment& environment,
                                          std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (const auto found = environment.find(name); found != environment.end()) return found->second;
  }
  return std::nullopt;
}

Devices made_by(const std::vector<Device>& devices, std::string_view vendor) {
  Devices found;
  for (const Device& device : devices) {
    if (to_lower(device.vendor) == to_lower(vendor)) found.push_back(&device);
  }
  return found;
}

bool has_identifier(const Device& device, std::string_view entry) {
  const std::string prefix = to_lower(entry);
  const auto matches = [&](const std::string& name) { return to_lower(name).starts_with(prefix); };
  return matches(device.uuid) || std::ranges::any_of(device.aliases, matches);
}

/// The devices that one entry names: none for an invalid entry.
Devices named_by(std::string_view entry, const Devices& devices) {
  if (const auto index = parse_integer(entry)) {
    return *index >= 0 && *index < std::ssize(devices) ? Devices{devices[*index]} : Devices{};
  }
  // The older form of a MIG name is MIG-<the card's UUID>/<GPU instance>/<compute instance>.
  if (entry.starts_with("MIG-GPU-")) entry = entry.substr(4, entry.find('/') - 4);
  if (entry.size() <= std::string_view("GPU-").size()) return {};
  Devices found = devices;
  std::erase_if(found, [&](const Device* device) { return !has_identifier(*device, entry); });
  if (found.empty() && entry.starts_with("MIG-")) {
    // It may be on any card that is split but does not list its instances.
    std::ranges::copy_if(devices, std::back_inserter(found), [](const Device* device) {
      return device->properties.contains("mig") && device->aliases.empty();
    });
    return found;
  }
  // Partitions of one card may share a UUID; a prefix that fits different UUIDs is invalid.
  const auto differs = [&](const Device* device) { return device->uuid != found.front()->uuid; };
  return std::ranges::any_of(found, differs) ? Devices{} : found;
}

/// The first invalid entry ends the list.
Devices selected(const Devices& devices, std::optional<std::string_view> list) {
  if (!list) return devices;
  Devices chosen;
  for (const std::string_view entry : split(*list, ',')) {
    const Devices named = named_by(trim(entry), devices);
    if (named.empty()) break;
    for (const Device* device : named) {
      if (std::ranges::find(chosen, device) == chosen.end()) chosen.push_back(device);
    }
  }
  return chosen;
}

}  // namespace

bool is_cuda_order_unknown(const std::vector<Device>& devices, const Environment& environment) {
  const auto list = first_set(environment, {"CUDA_VISIBLE_DEVICES"});
  if (!list || first_set(environment, {"CUDA_DEVICE_ORDER"}) == "PCI_BUS_ID") return false;
  const Devices cards = made_by(devices, nvidia_vendor);
  const auto is_other_model = [&](const Device* card) { return card->name != cards.front()->name; };
  const std::size_t chosen = selected(cards, list).size();
  return chosen > 0 && chosen < cards.size() && parse_integer(split(*list, ',').front()) &&
         std::ranges::any_of(cards, is_other_model);
}

std::optional<std::vector<std::string>> visible_devices(const std::vector<Device>& devices,
                                                        const Environment& environment) {
  const auto cuda_list = first_set(environment, {"CUDA_VISIBLE_DEVICES"});
  const auto runtime_list = first_set(environment, {"ROCR_VISIBLE_DEVICES"});
  const auto hip_list =
      first_set(environment, {"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"});

  Devices nvidia = made_by(devices, nvidia_vendor);
  Devices amd = made_by(devices, amd_vendor);
  if ((nvidia.empty() || !cuda_list) && (amd.empty() || (!runtime_list && !hip_list))) return std::nullopt;

  // CUDA numbers cards of one model by PCI address, whatever NVML's indices are.
  std::ranges::stable_sort(nvidia, {},
                           [](const Device* card) { return std::tie(card->pci_address, card->index); });
  std::ranges::stable_sort(amd, {}, &Device::index);
  if (!is_cuda_order_unknown(devices, environment)) nvidia = selected(nvidia, cuda_list);
  // HIP numbers only the devices that the ROCr runtime below it lets through.
  amd = selected(selected(amd, runtime_list), hip_list);

  std::vector<std::string> ids;
  for (const Device* device : nvidia) ids.push_back(device->id);
  for (const Device* device : amd) ids.push_back(device->id);
  return ids;
}

}  // namespace wattline
