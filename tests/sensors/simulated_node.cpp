#include "sensors/simulated_node.hpp"

#include <cmath>
#include <cstdlib>
#include <stdexcept>

#include "analysis/energy/meter_tree.hpp"
#include "base/formatted.hpp"
#include "base/shared_library.hpp"
#include "sensors/stand_ins/gpu_activity.hpp"
#include "support/process.hpp"

namespace wattline::test {
namespace {

/// Once it is loaded, the loader gives it for NVML's name, even on a machine with the real library.
bool load_stand_in() {
  return static_cast<bool>(SharedLibrary((stand_in_folder() / "libnvidia-ml.so.1").c_str()));
}

}  // namespace

std::filesystem::path stand_in_folder(const std::string& driver) {
  return std::filesystem::path(WATTLINE_STAND_IN_DIR) / driver;
}

SimulatedNode::SimulatedNode() {
  options.sysroot = root.path();
  ::setenv(stand_in::settings_variable, (root / "gpus.json").c_str(), 1);
  load_stand_in();
}

void NvidiaNode::SetUp() {
  if (!load_stand_in()) GTEST_SKIP() << "the stand-in for NVML needs nvml.h; `make test` fetches it";
}

void SimulatedNode::add_rapl_zone(const std::string& zone, const std::string& name,
                                  std::int64_t range_uj) const {
  const std::string folder = "sys/class/powercap/" + zone;
  root.write(folder + "/name", name + "\n");
  root.write(folder + "/energy_uj", "5000000\n");
  root.write(folder + "/max_energy_range_uj", formatted("{}\n", range_uj));
}

void SimulatedNode::add_hwmon_rail(const std::string& label, double watts, const std::string& below) {
  const std::string folder = formatted("sys/class/hwmon/hwmon{}/{}", hwmon_count_++, below);
  root.write(folder + "power1_oem_info", label + "\n");
  root.write(folder + "power1_average", formatted("{}\n", std::llround(watts * 1e6)));
}

void SimulatedNode::add_grace_socket(int socket, bool with_module) {
  add_hwmon_rail(formatted("SysIO Power Socket {}", socket), 10);
  if (with_module) add_hwmon_rail(formatted("Module Power Socket {}", socket), 300);
  add_hwmon_rail(formatted("Grace Power Socket {}", socket), 100);
  add_hwmon_rail(formatted("CPU Power Socket {}", socket), 60, "");
}

std::string SimulatedNode::add_amd_card(int number, const std::string& address, const std::string& device_id,
                                        const std::string& table) const {
  std::string folder = formatted("sys/class/drm/card{}/device/", number);
  root.write(folder + "vendor", "0x1002\n");
  if (!address.empty())
    root.write(folder + "uevent", formatted("DRIVER=amdgpu\nPCI_SLOT_NAME={}\n", address));
  if (!device_id.empty()) root.write(folder + "device", device_id + "\n");
  if (!table.empty()) root.write(folder + "gpu_metrics", table);
  return folder;
}

void SimulatedNode::set_cray_part(const std::string& part, double joules, double watts) const {
  const std::string prefix = "sys/cray/pm_counters/" + part;
  root.write(prefix + "energy", formatted("{} J 81234567890 us\n", std::llround(joules)));
  root.write(prefix + "power", formatted("{} W 81234567890 us\n", std::llround(watts)));
}

void SimulatedNode::set_nvidia_gpus(const std::string& gpus) const {
  root.write("gpus.json", gpus);
}

void SimulatedNode::discover() {
  node = discover_sensors(options);
}

std::vector<std::string> SimulatedNode::tree() const {
  std::vector<std::string> lines;
  lines.reserve(node.inventory.meters.size());
  for (const Meter& meter : node.inventory.meters) {
    lines.push_back(meter.parent.empty() ? meter.id : meter.id + " < " + meter.parent);
  }
  return lines;
}

std::vector<std::string> SimulatedNode::counted() const {
  const std::vector<Meter>& meters = node.inventory.meters;
  const auto places = place_meters(node.inventory, std::vector<bool>(meters.size(), true));
  std::vector<std::string> ids;
  for (std::size_t at = 0; at < meters.size(); ++at) {
    if (places[at].counted) ids.push_back(meters[at].id);
  }
  return ids;
}

std::vector<std::string> SimulatedNode::channels_of(const std::string& meter) const {
  std::vector<std::string> names;
  for (const Channel& channel : node.inventory.channels) {
    if (channel.meter == meter) names.push_back(channel.name);
  }
  return names;
}

std::vector<std::string> SimulatedNode::unmeasured() const {
  std::vector<std::string> sources;
  for (const AbsentSource& absent : node.inventory.absent) {
    if (absent.leaves_energy_unmeasured) sources.push_back(absent.source);
  }
  return sources;
}

std::string SimulatedNode::absence(const std::string& source) const {
  std::string text;
  for (const AbsentSource& absent : node.inventory.absent) {
    if (absent.source == source) text += absent.reason + "; " + absent.remedy + "\n";
  }
  return text;
}

const Meter& SimulatedNode::meter(const std::string& id) const {
  const Meter* found = node.inventory.find_meter(id);
  if (found == nullptr) throw std::runtime_error("no meter " + id);
  return *found;
}

ChannelIndex SimulatedNode::index_of(const std::string& meter, const std::string& name) const {
  const std::vector<Channel>& channels = node.inventory.channels;
  for (ChannelIndex at = 0; at < channels.size(); ++at) {
    if (channels[at].meter == meter && channels[at].name == name) return at;
  }
  throw std::runtime_error(formatted("no channel {} on {}", name, meter));
}

const Channel& SimulatedNode::channel(const std::string& meter, const std::string& name) const {
  return node.inventory.channels[index_of(meter, name)];
}

Sensor& SimulatedNode::sensor_of(const std::string& meter, const std::string& name) {
  const ChannelIndex wanted = index_of(meter, name);
  for (const auto& sensor : node.sensors) {
    std::vector<Sample> samples;
    sensor->read(samples);
    if (std::ranges::count(samples, wanted, &Sample::channel) > 0) return *sensor;
  }
  throw std::runtime_error(formatted("no sensor reads {} on {}", name, meter));
}

Sample SimulatedNode::sample(const std::string& meter, const std::string& name) {
  const ChannelIndex wanted = index_of(meter, name);
  std::vector<Sample> samples;
  const bool arrived = eventually([&] {
    samples.clear();
    for (const auto& sensor : node.sensors) sensor->read(samples);
    std::erase_if(samples, [&](const Sample& sample) { return sample.channel != wanted; });
    return !samples.empty();
  });
  if (!arrived) throw std::runtime_error(formatted("no sample of {} on {}", name, meter));
  return samples.front();
}

double SimulatedNode::value(const std::string& meter, const std::string& name) {
  const Sample latest = sample(meter, name);
  EXPECT_EQ(latest.failure, "") << name << " on " << meter;
  return static_cast<double>(latest.raw) * channel(meter, name).scale;
}

}  // namespace wattline::test
