#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "sensors/registry.hpp"
#include "sensors/sources.hpp"
#include "sensors/superchip.hpp"
#include "sensors/sysfs/attributes.hpp"
#include "sensors/sysfs/file_sensor.hpp"

namespace wattline {
namespace {

namespace fs = std::filesystem;

/// The firmware answers a failed reading with 2^32 - 1 mW.
constexpr std::int64_t largest_reading_uw = 1'000'000'000'000;

struct Rail {
  Meter meter;
  int socket = 0;
  fs::path folder;
};

std::optional<Rail> rail_labelled(std::string_view label, const fs::path& folder) {
  const std::string_view separator = " Power Socket ";
  const auto name = label.substr(0, label.find(separator));
  const auto socket = sysfs::number_between(label.substr(name.size()), separator);
  if (!socket) return std::nullopt;
  const std::string grace = grace_meter_id(*socket);
  Rail rail{module_meter(*socket), *socket, folder};
  if (name == "Grace") {
    rail.meter = {grace, MeterKind::socket, rail.meter.id, Origin::measured,
                  "the Grace socket: its rails, memory and regulator losses"};
  } else if (name == "CPU") {
    rail.meter = {grace + "/cpu", MeterKind::cpu, grace, Origin::measured, "Grace's CPU rail"};
  } else if (name == "SysIO") {
    rail.meter = {grace + "/sysio", MeterKind::sysio, grace, Origin::measured, "Grace's SoC rail"};
  } else if (name != "Module") {
    return std::nullopt;
  }
  return rail;
}

/// By meter id, so that the numbering of hwmon folders, which changes between boots, has no effect.
std::map<std::string, Rail> find_rails(const fs::path& hwmon_class, Inventory& inventory) {
  std::map<std::string, Rail> rails;
  for (const fs::path& hwmon : sysfs::entries(hwmon_class, "hwmon")) {
    for (const fs::path& folder : {hwmon / "device", hwmon}) {
      const std::string label = sysfs::text(folder / "power1_oem_info");
      if (!contains(to_lower(label), "socket")) continue;
      const auto rail = rail_labelled(label, folder);
      if (!rail) {
        inventory.absent.push_back(
            {source_name::grace, formatted("the meter '{}' is unknown", label),
             "none: a meter of unknown extent is left out, since it may overlap others"});
      } else if (const int error = sysfs::read_error(folder / "power1_average")) {
        inventory.absent.push_back(
            {source_name::grace, formatted("cannot read the power of '{}': {}", label, errno_text(error)),
             formatted("ask an administrator for read access to {}", (folder / "power1_average").string()),
             rail->meter.kind == MeterKind::socket});
      } else {
        rails.try_emplace(rail->meter.id, *rail);
      }
      break;
    }
  }
  return rails;
}

}  // namespace

void discover_grace(const DiscoveryOptions& options, NodeSensors& node) {
  Inventory& inventory = node.inventory;
  const fs::path hwmon_class = options.sysroot / "sys/class/hwmon";
  const std::size_t absent_before = inventory.absent.size();
  auto rails = find_rails(hwmon_class, inventory);
  if (rails.empty() && inventory.absent.size() == absent_before) {
    inventory.absent.push_back({source_name::grace, formatted("no Grace meter in {}", hwmon_class.string()),
                                "on Grace or GH200, load the acpi_power_meter module"});
  }

  std::map<int, std::vector<sysfs::NumberFile>> gauges_by_socket;
  std::vector<sysfs::NumberFile> caps;
  for (auto& [id, rail] : rails) {
    // NVML may yet supply the module. A parent that never appears is dropped once all sources are in.
    const bool lacks_socket = !rail.meter.parent.empty() && !rails.contains(rail.meter.parent);
    if (lacks_socket) rail.meter.parent = module_meter(rail.socket).id;
    const std::int64_t window_ms = sysfs::integer(rail.folder / "power1_average_interval").value_or(0);
    const Nanos window = (window_ms > 0 && window_ms <= 60'000 ? window_ms : 50) * millisecond;
    Channel power{id, "hwmon:power.average", Quantity::power, 1e-6};
    power.model = {window, window};
    gauges_by_socket[rail.socket].emplace_back(
        rail.folder / "power1_average", register_channel(inventory, std::move(power)), largest_reading_uw);
    sysfs::add_power_cap(inventory, rail.meter, "hwmon", rail.folder / "power1_cap", 1e-6, caps);
    register_meter(inventory, std::move(rail.meter));
  }
  // Each read runs ACPI code that talks to the socket's controller. Two reads for each 50 ms still see all.
  for (auto& [socket, gauges] : gauges_by_socket) {
    sysfs::add_file_sensor(node, std::move(gauges), {}, ReadBudget(200, 25 * millisecond));
  }
  sysfs::add_file_sensor(node, std::move(caps), sysfs::power_cap_pace);
}

}  // namespace wattline
