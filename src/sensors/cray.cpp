#include "sensors/cray.hpp"

#include <cerrno>
#include <set>

#include "base/error.hpp"
#include "base/formatted.hpp"
#include "sensors/registry.hpp"
#include "sensors/sources.hpp"
#include "sensors/sysfs/attributes.hpp"
#include "sensors/sysfs/file_sensor.hpp"

namespace wattline {
namespace {

namespace fs = std::filesystem;

/// Reads the files of one scan: the controller replaces them all when it advances `freshness`.
class CraySensor final : public Sensor {
 public:
  CraySensor(const fs::path& folder, std::vector<sysfs::NumberFile> files)
      : freshness_(folder / "freshness", 0), files_(std::move(files)) {
    attempts_ = sysfs::present(folder / "freshness") ? 3 : 1;
  }

  void read(std::vector<Sample>& samples) override {
    const std::size_t kept = samples.size();
    for (int attempt = 1; attempt <= attempts_; ++attempt) {
      const bool is_last = attempt == attempts_;
      const std::int64_t scan = is_last ? 0 : freshness_.read().raw;
      samples.resize(kept);
      for (sysfs::NumberFile& file : files_) samples.push_back(file.read());
      if (is_last || freshness_.read().raw == scan) return;
    }
  }

 private:
  sysfs::NumberFile freshness_;
  std::vector<sysfs::NumberFile> files_;
  int attempts_ = 1;
};

/// Files such as capped_energy and overshoot_energy are not parts of the node.
std::vector<Meter> possible_meters(const fs::path& folder) {
  using namespace cray_meter;
  std::vector<Meter> meters{{node, MeterKind::node, "", Origin::measured, "the whole node"},
                            {cpu, MeterKind::cpu, node, Origin::measured, "all CPUs"},
                            {memory, MeterKind::dram, node, Origin::measured, "host memory"}};
  std::set<int> accelerators;
  for (const fs::path& file : sysfs::entries(folder, accelerator_prefix)) {
    const std::string name = file.filename();
    if (const auto number = sysfs::number_between(name.substr(0, name.find('_')), accelerator_prefix)) {
      accelerators.insert(*number);
    }
  }
  for (const int number : accelerators) {
    meters.push_back({formatted("{}{}", accelerator_prefix, number), MeterKind::gpu, node, Origin::measured,
                      "an accelerator card, as the node's controller measures it"});
  }
  return meters;
}

}  // namespace

void discover_cray(const DiscoveryOptions& options, NodeSensors& node) {
  Inventory& inventory = node.inventory;
  const fs::path folder = options.sysroot / "sys/cray/pm_counters";
  const std::int64_t scans_per_second = sysfs::integer(folder / "raw_scan_hz").value_or(0);
  const SensorModel model{.update_period = second / (scans_per_second > 0 ? scans_per_second : 10)};

  std::vector<sysfs::NumberFile> files;
  std::vector<sysfs::NumberFile> caps;
  int error = 0;
  for (Meter& meter : possible_meters(folder)) {
    const std::string prefix = meter.kind == MeterKind::node ? "" : meter.id + "_";
    const std::size_t files_before = files.size();
    for (const Quantity quantity : {Quantity::energy, Quantity::power}) {
      const fs::path file = folder / formatted("{}{}", prefix, name_of(quantity));
      if (const int cause = sysfs::read_error(file)) {
        if (cause != ENOENT) error = cause;
        continue;
      }
      Channel channel{meter.id, formatted("cray:{}", name_of(quantity)), quantity};
      channel.model = model;
      files.emplace_back(file, register_channel(inventory, std::move(channel)));
    }
    if (files.size() == files_before) continue;
    sysfs::add_power_cap(inventory, meter, "cray", folder / (prefix + "power_cap"), 1, caps);
    register_meter(inventory, std::move(meter));
  }

  if (error != 0) {
    inventory.absent.push_back({source_name::cray,
                                formatted("cannot read all of {}: {}", folder.string(), errno_text(error)),
                                "ask an administrator for read access"});
  } else if (files.empty()) {
    inventory.absent.push_back({source_name::cray, formatted("no counters in {}", folder.string()),
                                "they exist only on the compute nodes of HPE Cray systems"});
  }
  if (!files.empty()) node.sensors.push_back(std::make_unique<CraySensor>(folder, std::move(files)));
  sysfs::add_file_sensor(node, std::move(caps), sysfs::power_cap_pace);
}

}  // namespace wattline
