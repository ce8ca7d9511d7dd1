#pragma once

#include <filesystem>
#include <string>
#include <thread>
#include <vector>

namespace wattline::benchmarks {

struct SimulatedNode {
  std::string name;
  std::filesystem::path sysroot;
  /// The settings of the stand-in for NVML. Empty for a node without NVIDIA GPUs.
  std::filesystem::path nvidia_gpus;
};

/// From no sensor to the largest nodes in common use. Their values stand still, but for `keep_counting`.
std::vector<SimulatedNode> make_simulated_nodes(const std::filesystem::path& folder);

/// Advances the counters of the tree's AMD cards, since a stuck one makes the recorder read more.
std::jthread keep_counting(const std::filesystem::path& sysroot);

}  // namespace wattline::benchmarks
