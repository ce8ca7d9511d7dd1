#include "sensors/amd/compute_nodes.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include "base/formatted.hpp"
#include "base/text.hpp"
#include "sensors/sysfs/attributes.hpp"

namespace wattline::amd {
namespace {

struct ComputeNode {
  std::string slot;
  std::uint64_t unique_id = 0;
};

/// Nothing for a CPU, or for a GPU whose properties the kernel withholds.
std::optional<ComputeNode> read_node(const std::filesystem::path& folder) {
  const std::string content = sysfs::text(folder / "properties");
  std::map<std::string_view, std::uint64_t> values;
  for (const std::string_view line : split(content, '\n')) {
    const auto words = split(line, ' ');
    std::from_chars(words.back().data(), words.back().data() + words.back().size(), values[words.front()]);
  }
  if (values["simd_count"] == 0) return std::nullopt;
  const std::uint64_t location = values["location_id"];
  return ComputeNode{
      formatted("{:04x}:{:02x}:{:02x}", values["domain"], (location >> 8U) & 0xFFU, (location >> 3U) & 0x1FU),
      values["unique_id"]};
}

}  // namespace

std::string pci_slot(const Device& device) {
  return device.pci_address.substr(0, device.pci_address.rfind('.'));
}

void apply_compute_nodes(const std::filesystem::path& sysroot, std::vector<Card>& cards) {
  std::vector<std::vector<Device>> devices(cards.size());
  std::map<std::string, int> partitions_in_slot;
  int index = 0;
  for (const auto& folder : sysfs::entries(sysroot / "sys/class/kfd/kfd/topology/nodes")) {
    const auto node = read_node(folder);
    if (!node) continue;
    for (std::size_t at = 0; at < cards.size(); ++at) {
      const auto die = std::ranges::find(cards[at].devices, node->slot, pci_slot);
      if (die == cards[at].devices.end()) continue;
      Device& device = devices[at].emplace_back(*die);
      device.id = formatted("{}.{}", node->slot, partitions_in_slot[node->slot]++);
      device.index = index;
      if (node->unique_id != 0) device.uuid = formatted("GPU-{:016x}", node->unique_id);
    }
    ++index;
  }
  if (partitions_in_slot.empty()) return;
  for (std::size_t at = 0; at < cards.size(); ++at) {
    cards[at].closed_to_job = devices[at].empty();
    cards[at].devices = std::move(devices[at]);
  }
}

}  // namespace wattline::amd
