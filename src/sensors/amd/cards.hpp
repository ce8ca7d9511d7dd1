#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "model/meter.hpp"
#include "sensors/amd/gpu_metrics.hpp"

namespace wattline::amd {

/// One power sensor, with the dies and partitions behind it.
struct Card {
  std::filesystem::path folder;  ///< Of the PCI device that has the sensor.
  std::filesystem::path hwmon;
  std::optional<std::int64_t> pci_device_id;
  std::string name;
  std::string serial_number;
  std::optional<Revision> revision;
  std::optional<GpuMetrics> metrics;  ///< As they were at discovery.
  std::vector<Device> devices;        ///< As HIP sees them.
  bool closed_to_job = false;         ///< A control group withholds all its devices.

  bool is_mi300a() const;
  bool is_integrated() const { return revision && revision->format > 1; }
  /// Radeon cards leave the accumulator at zero, or count in another unit.
  bool has_accumulator() const;
};

/// In PCI order.
std::vector<Card> find_cards(const std::filesystem::path& sysroot);

}  // namespace wattline::amd
