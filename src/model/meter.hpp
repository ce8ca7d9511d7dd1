#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wattline {

/// Facts for people, such as "driver" or "power_cap_w". A key with a unit ends in it.
using Properties = std::map<std::string, std::string>;

enum class MeterKind {
  node,        ///< Everything in the node.
  platform,    ///< RAPL's psys. Its extent varies by board, so it is never counted.
  module,      ///< A CPU and a GPU on one board, as in GH200.
  socket,      ///< A Grace socket: its rails, memory and regulators.
  package,     ///< A RAPL package or die.
  cpu,         ///< Grace's CPU rail, all CPUs of a Cray node, or the CPU-time model.
  core,        ///< RAPL's cores.
  uncore,      ///< RAPL's integrated graphics.
  sysio,       ///< Grace's SoC rail.
  dram,        ///< Host memory.
  gpu,         ///< A GPU with its memory.
  apu,         ///< A GPU and a CPU behind one sensor, as in MI300A.
  gpu_memory,  ///< The memory of a GPU.
  other,       ///< Of unknown extent, such as a plain table's column.
  rest,        ///< Derived by the analysis: a parent minus its children.
};

enum class Origin { measured, modelled };

/// One physical measuring point. Several channels may observe it.
struct Meter {
  std::string id;  ///< Short and unique on its node, such as "gpu0" or "package0/core".
  MeterKind kind = MeterKind::other;
  std::string parent;  ///< The meter that physically contains this one; empty for none.
  Origin origin = Origin::measured;
  std::string description;  ///< What it covers, in words.
  /// Why this meter is not the job's, such as "not in CUDA_VISIBLE_DEVICES"; empty if it is.
  /// Neither it nor a meter that contains it is counted. Below an excluded node meter, the parts still are.
  std::string exclusion;
  /// A meter that this one may merely repeat. The analysis decides from their readings.
  std::string may_mirror;
  Properties properties;
};

/// A GPU as a program sees it. Dies and partitions that share a sensor name the same meter.
struct Device {
  std::string id;     ///< Unique on its node: the UUID, else the PCI address, else the input's own label.
  std::string meter;  ///< Empty where nothing measures the device.
  std::string vendor;
  std::string name;
  std::string uuid;
  std::string pci_address;           ///< In sysfs form: "0000:1a:00.0".
  std::optional<int> index;          ///< The vendor's management index, which need not be CUDA's or HIP's.
  std::vector<std::string> aliases;  ///< Other identifiers, such as the UUIDs of its MIG instances.
  Properties properties;
};

std::string_view name_of(MeterKind kind);
std::string_view name_of(Origin origin);
/// A name from a later release is `other`.
MeterKind meter_kind_named(std::string_view name);

}  // namespace wattline
