#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace wattline::benchmarks {

struct SimulatedNode {
  std::string name;
  std::filesystem::path sysroot;
  /// The settings of the stand-in for NVML. Empty for a node without NVIDIA GPUs.
  std::filesystem::path nvidia_gpus;
};

/// From no sensor to the largest nodes in common use. Their values stand still.
std::vector<SimulatedNode> make_simulated_nodes(const std::filesystem::path& folder);

}  // namespace wattline::benchmarks
