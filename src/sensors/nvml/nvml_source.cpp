#include <algorithm>

#include "base/error.hpp"
#include "base/formatted.hpp"
#include "sensors/nvml/card_channels.hpp"
#include "sensors/sources.hpp"
#include "sensors/sysfs/attributes.hpp"
#include "sensors/visibility.hpp"

namespace wattline {
namespace {

using nvml::Status;

bool has_nvidia_card(const std::filesystem::path& sysroot) {
  static constexpr std::int64_t nvidia = 0x10de;
  static constexpr std::int64_t display_class = 0x03;
  return std::ranges::any_of(sysfs::entries(sysroot / "sys/bus/pci/devices"), [](const auto& device) {
    return sysfs::integer(device / "vendor") == nvidia &&
           sysfs::integer(device / "class").value_or(0) / 0x10000 == display_class;
  });
}

bool is_denied(Status status) {
  return status == Status::no_permission || status == Status::operating_system;
}

const char* remedy_for(Status status) {
  if (is_denied(status))
    return "ask the scheduler for the GPU, or an administrator for access to /dev/nvidia*";
  if (status == Status::driver_not_loaded) return "if the node has an NVIDIA GPU, load its driver";
  if (status == Status::version_mismatch)
    return "the driver was updated under a running kernel; reboot the node";
  if (status == Status::gpu_is_lost) return "ask an administrator to reset the GPU";
  return "check that nvidia-smi works on this node";
}

nvml::Card open_card(const nvml::Gpu& gpu, unsigned index) {
  nvml::Card card{gpu, gpu.describe(index), gpu.heeds_scopes()};
  for (const nvml::Field field : {nvml::Field::power_instant, nvml::Field::power_average}) {
    card.reports_module |= card.heeds_scopes && gpu.field(field, nvml::Scope::module).value > 0;
  }
  return card;
}

/// Says why a card that the job can use has no meter.
void explain_unmeasured(const std::vector<nvml::Card>& cards, const Environment& environment,
                        Inventory& inventory) {
  const auto visible = visible_devices(inventory.devices, environment);
  for (const nvml::Card& card : cards) {
    const Device& device = *std::ranges::find(inventory.devices, card.device.id, &Device::id);
    if (!device.meter.empty()) continue;
    const Status status = card.gpu.power().status;
    inventory.absent.push_back(
        {source_name::nvml,
         formatted("GPU {} ({}) gives neither power nor energy: {}", device.index.value_or(0), device.name,
                   card.gpu.api.describe(status)),
         status == Status::not_supported ? "none: this model, or a virtual GPU, has no sensor"
                                         : remedy_for(status),
         !visible || std::ranges::count(*visible, device.id) > 0});
  }
}

}  // namespace

void discover_nvml(const DiscoveryOptions& options, NodeSensors& node) {
  const auto give_up = [&](std::string reason, const char* remedy) {
    node.inventory.absent.push_back(
        {source_name::nvml, std::move(reason), remedy, has_nvidia_card(options.sysroot)});
  };
  nvml::Api api;
  try {
    api = nvml::load_api();
  } catch (const Error& error) {
    return give_up(error.what(),
                   "if the node has an NVIDIA GPU, put the driver's library on LD_LIBRARY_PATH");
  }
  unsigned count = 0;
  Status status = api.init();
  if (status == Status::success) status = api.count(&count);
  if (status != Status::success)
    return give_up("NVML did not start: " + api.describe(status), remedy_for(status));
  if (count == 0) {
    node.inventory.absent.push_back({source_name::nvml, "NVML lists no GPU", "ask the scheduler for one"});
  }

  std::vector<nvml::Card> cards;
  for (unsigned index = 0; index < count; ++index) {
    nvml::Gpu gpu{api};
    status = api.handle_by_index(index, &gpu.handle);
    if (status == Status::success) {
      cards.push_back(open_card(gpu, index));
      continue;
    }
    // A GPU that is closed to wattline is closed to the job too, so the total does not lack it.
    node.inventory.absent.push_back({source_name::nvml,
                                     formatted("{} {}: {}", cannot_open_gpu, index, api.describe(status)),
                                     remedy_for(status), !is_denied(status)});
  }
  nvml::place_on_modules(cards, node.inventory, options.sysroot);
  for (const nvml::Card& card : cards) nvml::add_card(card, node);
  explain_unmeasured(cards, options.environment, node.inventory);
}

}  // namespace wattline
