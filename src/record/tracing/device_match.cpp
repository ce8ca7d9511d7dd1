#include "record/tracing/device_match.hpp"

#include <algorithm>
#include <string>

#include "base/text.hpp"

namespace wattline {
namespace {

/// CUDA gives a UUID's bytes, without the word that tells a card from a MIG instance.
std::string bare(std::string_view identifier) {
  std::string text = to_lower(identifier);
  if (text.starts_with("gpu-") || text.starts_with("mig-")) text.erase(0, 4);
  std::erase(text, '-');
  return text;
}

}  // namespace

const Device* device_named(const std::vector<Device>& devices, std::string_view identifiers) {
  for (const std::string_view identifier : split(identifiers, ' ')) {
    const std::string wanted = bare(identifier);
    if (wanted.empty()) continue;
    const auto is_wanted = [&](const std::string& known) { return bare(known) == wanted; };
    const auto found = std::ranges::find_if(devices, [&](const Device& device) {
      return is_wanted(device.id) || is_wanted(device.uuid) || is_wanted(device.pci_address) ||
             std::ranges::any_of(device.aliases, is_wanted);
    });
    if (found != devices.end()) return &*found;
  }
  return nullptr;
}

}  // namespace wattline
