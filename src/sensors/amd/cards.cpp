#include "sensors/amd/cards.hpp"

#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "base/text.hpp"
#include "sensors/amd/compute_nodes.hpp"
#include "sensors/sysfs/attributes.hpp"
#include "sensors/visibility.hpp"

namespace wattline::amd {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t amd_vendor_id = 0x1002;
constexpr std::int64_t mi300a_id = 0x74a0;
constexpr std::array<std::int64_t, 2> mi250_ids{0x7408, 0x740c};
constexpr std::int64_t mi210_id = 0x740f;

bool is_mi250(const Card& card) {
  return std::ranges::count(mi250_ids, card.pci_device_id) > 0 || contains(card.name, "MI250");
}

std::string pci_address_of(const fs::path& folder) {
  const std::string uevent = sysfs::text(folder / "uevent");
  constexpr std::string_view key = "PCI_SLOT_NAME=";
  for (const std::string_view line : split(uevent, '\n')) {
    if (line.starts_with(key)) return to_lower(trim(line.substr(key.size())));
  }
  const std::string name = sysfs::resolved(folder).filename();
  return std::ranges::count(name, ':') == 2 ? to_lower(name) : "";
}

/// A table that is being rewritten in a copied tree is empty for a moment.
std::string read_table(const fs::path& file) {
  for (int attempt = 0; attempt < 100; ++attempt) {
    const auto table = read_file(file);
    if (!table || !table->empty()) return table.value_or("");
  }
  return "";
}

std::optional<Card> inspect(const fs::path& drm_card, const std::string& driver) {
  Card card{.folder = drm_card / "device"};
  const auto hwmons = sysfs::entries(card.folder / "hwmon", "hwmon");
  if (!hwmons.empty()) card.hwmon = hwmons.front();
  const auto vendor = sysfs::integer(card.folder / "vendor");
  // The driver also lists a placeholder, with none of these files, for every partition that a card could
  // have.
  if (vendor ? *vendor != amd_vendor_id : hwmons.empty() && !sysfs::present(card.folder / "gpu_metrics")) {
    return std::nullopt;
  }
  card.pci_device_id = sysfs::integer(card.folder / "device");
  card.name = sysfs::text(card.folder / "product_name");
  if (card.name.empty()) card.name = card.is_mi300a() ? "AMD Instinct MI300A" : "AMD GPU";
  card.serial_number = sysfs::text(card.folder / "serial_number");
  const std::string table = read_table(card.folder / "gpu_metrics");
  card.revision = revision_of(table);
  card.metrics = parse_gpu_metrics(table);

  Device device{.vendor = amd_vendor, .name = card.name, .pci_address = pci_address_of(card.folder)};
  // Partitions may share a UUID, so it cannot serve as the id.
  device.id = device.pci_address.empty() ? drm_card.filename().string() : device.pci_address;
  if (const std::string id = sysfs::text(card.folder / "unique_id"); !id.empty()) device.uuid = "GPU-" + id;
  if (!driver.empty()) device.properties["driver"] = driver;
  card.devices.push_back(std::move(device));
  return card;
}

bool reports_power(const Card& card) {
  if (card.metrics && (card.metrics->energy > 0 || card.metrics->power_w > 0)) return true;
  return !card.hwmon.empty() && (sysfs::integer(card.hwmon / "power1_average") > 0 ||
                                 sysfs::integer(card.hwmon / "power1_input") > 0);
}

/// Moves the devices of each card for which `host_of` gives another to that card.
template <typename FindHost>
void merge_cards(std::vector<Card>& cards, const FindHost& host_of) {
  for (Card& card : cards) {
    Card* host = host_of(card);
    if (host == nullptr || host == &card) continue;
    std::ranges::move(card.devices, std::back_inserter(host->devices));
    card.devices.clear();
  }
  std::erase_if(cards, [](const Card& card) { return card.devices.empty(); });
}

/// Partitions differ in their PCI function alone. The first has the sensor; any other would repeat it.
void merge_partitions(std::vector<Card>& cards) {
  merge_cards(cards, [&](const Card& card) -> Card* {
    const std::string slot = pci_slot(card.devices.front());
    if (slot.empty()) return nullptr;
    return &*std::ranges::find_if(cards, [&](const Card& other) {
      return !other.devices.empty() && pci_slot(other.devices.front()) == slot;
    });
  });
}

/// The first die of an MI250 reports for the whole card, and the second reports nothing. They share a serial
/// number; without one, the second is the next device on the bus.
void merge_dies(std::vector<Card>& cards) {
  merge_cards(cards, [&](const Card& die) -> Card* {
    if ((die.pci_device_id && !is_mi250(die)) || reports_power(die)) return nullptr;
    Card* host = nullptr;
    for (Card& other : cards) {
      const bool is_twin =
          die.serial_number.empty() ? &other + 1 == &die : other.serial_number == die.serial_number;
      if (is_twin && other.devices.size() == 1 && reports_power(other)) host = &other;
    }
    return host;
  });
}

}  // namespace

bool Card::is_mi300a() const {
  return pci_device_id == mi300a_id || contains(name, "MI300A");
}

bool Card::has_accumulator() const {
  const bool is_mi200 = is_mi250(*this) || pci_device_id == mi210_id;
  return metrics && metrics->energy && (is_mi200 || !metrics->has_voltages);
}

std::vector<Card> find_cards(const fs::path& sysroot) {
  const std::string driver = sysfs::text(sysroot / "sys/module/amdgpu/version");
  std::vector<Card> cards;
  std::set<std::string> seen;
  for (const fs::path& entry : sysfs::entries(sysroot / "sys/class/drm", "card")) {
    // Names such as card0-DP-1 are connectors.
    const bool is_card = sysfs::number_between(entry.filename().native(), "card").has_value();
    if (!is_card || !seen.insert(sysfs::resolved(entry / "device")).second) continue;
    auto card = inspect(entry, driver);
    if (card && seen.insert(card->devices.front().id).second) cards.push_back(std::move(*card));
  }
  std::ranges::stable_sort(cards, {}, [](const Card& card) { return card.devices.front().pci_address; });
  int index = 0;
  for (Card& card : cards) card.devices.front().index = index++;
  merge_partitions(cards);
  merge_dies(cards);
  apply_compute_nodes(sysroot, cards);
  return cards;
}

}  // namespace wattline::amd
