#include "sensors/nvml/placement.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "base/text.hpp"
#include "sensors/registry.hpp"
#include "sensors/sysfs/attributes.hpp"

namespace wattline::nvml {
namespace {

using Sockets = std::vector<int>;

/// Grace Blackwell has two GPUs on a module; Grace Hopper has one.
bool shares_its_module(const Card* card) {
  return contains(card->device.name, "GB200") || contains(card->device.name, "GB300");
}

std::set<int> hwmon_sockets(const Inventory& inventory) {
  std::set<int> sockets;
  for (const Meter& meter : inventory.meters) {
    for (const std::string_view prefix : {"module", "grace"}) {
      if (const auto socket = sysfs::number_between(split(meter.id, '/').front(), prefix))
        sockets.insert(*socket);
    }
  }
  return sockets;
}

/// Grace's sockets are its first NUMA nodes. Empty unless every card has one that hwmon agrees with.
Sockets sockets_by_numa_node(const std::vector<Card*>& cards, const std::set<int>& known,
                             const std::filesystem::path& sysroot) {
  Sockets sockets;
  for (const Card* card : cards) {
    const auto file = sysroot / "sys/bus/pci/devices" / card->device.pci_address / "numa_node";
    const int socket = static_cast<int>(sysfs::integer(file).value_or(-1));
    const bool is_taken = std::ranges::count(sockets, socket) > 0 && !shares_its_module(card);
    if (socket < 0 || is_taken || (!known.empty() && !known.contains(socket))) return {};
    sockets.push_back(socket);
  }
  return sockets;
}

/// One socket for each card, or none. The cards are in PCI order, which follows the sockets.
Sockets sockets_of(const std::vector<Card*>& cards, const std::set<int>& known,
                   const std::filesystem::path& sysroot) {
  Sockets sockets = sockets_by_numa_node(cards, known, sysroot);
  if (!sockets.empty() || std::ranges::any_of(cards, shares_its_module)) return sockets;
  if (known.size() == cards.size()) return {known.begin(), known.end()};
  if (known.empty()) {
    sockets.resize(cards.size());
    std::iota(sockets.begin(), sockets.end(), 0);
  }
  return sockets;
}

}  // namespace

void place_on_modules(std::vector<Card>& cards, const Inventory& inventory,
                      const std::filesystem::path& sysroot) {
  std::vector<Card*> placed;
  for (Card& card : cards) {
    if (card.reports_module || contains(card.device.name, "GH200")) placed.push_back(&card);
  }
  // A module meter includes some GPU. If none owns up, any may be it, and adding it could count it twice.
  const bool by_elimination = placed.empty() && has_meter_of_kind(inventory, MeterKind::module);
  if (by_elimination) {
    for (Card& card : cards) placed.push_back(&card);
  }
  std::ranges::stable_sort(placed, {}, [](const Card* card) { return card->device.pci_address; });

  const Sockets sockets = sockets_of(placed, hwmon_sockets(inventory), sysroot);
  for (std::size_t at = 0; at < placed.size(); ++at) {
    Card& card = *placed[at];
    card.on_module = true;
    if (!sockets.empty()) card.socket = sockets[at];
    if (by_elimination) continue;
    card.counter = card.socket && !shares_its_module(&card) ? CounterScope::module : CounterScope::unknown;
  }
}

}  // namespace wattline::nvml
