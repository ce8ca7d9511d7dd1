#pragma once

#include "sensors/discovery.hpp"

namespace wattline {

/// Values of `AbsentSource::source`.
namespace source_name {
inline constexpr const char* rapl_powercap = "rapl-powercap";
inline constexpr const char* rapl_perf = "rapl-perf";
inline constexpr const char* grace = "grace-hwmon";
inline constexpr const char* nvml = "nvml";
inline constexpr const char* amdgpu = "amdgpu";
inline constexpr const char* cray = "cray-pm";
}  // namespace source_name

/// Leads the reason of a GPU that NVML counts and does not hand out.
inline constexpr const char* cannot_open_gpu = "cannot open GPU";

// Each source adds its meters, channels and sensors to the node, or says why it is absent.

void discover_rapl_powercap(const DiscoveryOptions& options, NodeSensors& node);
/// Follows powercap, and steps in only where that gave no package.
void discover_rapl_perf(const DiscoveryOptions& options, NodeSensors& node);
void discover_grace(const DiscoveryOptions& options, NodeSensors& node);
/// Follows Grace, whose module meters it adds channels to.
void discover_nvml(const DiscoveryOptions& options, NodeSensors& node);
/// Follows RAPL, which it prefers to the sensor of a processor's integrated graphics.
void discover_amdgpu(const DiscoveryOptions& options, NodeSensors& node);
void discover_cray(const DiscoveryOptions& options, NodeSensors& node);

/// The last resort, for a node where no meter can be counted.
void add_cpu_time_model(const DiscoveryOptions& options, NodeSensors& node);

}  // namespace wattline
