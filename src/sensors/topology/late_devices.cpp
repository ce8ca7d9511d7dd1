#include "sensors/topology/late_devices.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/formatted.hpp"
#include "sensors/topology/overlap.hpp"
#include "sensors/visibility.hpp"

namespace wattline {
namespace {

bool has_channel(const Inventory& inventory, const std::string& meter, const std::string& name) {
  return std::ranges::any_of(inventory.channels, [&](const Channel& channel) {
    return channel.meter == meter && channel.name == name;
  });
}

class Admitter {
 public:
  Admitter(const Inventory& view, Inventory& node) : view_(view), node_(node) {}

  Admission admit() && {
    for (const Device& device : view_.devices) match(device);
    for (const Meter& meter : view_.meters) admit_meter(meter);
    for (const Channel& channel : view_.channels) admit_channel(channel);
    for (const Device& device : view_.devices) admit_device(device);
    for (const AbsentSource& absent : view_.absent) admit_absence(absent);
    return std::move(result_);
  }

 private:
  /// AMD's cards need no matching, since sysfs shows every rank all of them.
  void match(const Device& device) {
    if (device.meter.empty() || device.vendor != nvidia_vendor) return;
    const auto known = std::ranges::find(node_.devices, device.id, &Device::id);
    if (known != node_.devices.end()) {
      names_[device.meter] = known->meter;
      const Meter* theirs = view_.find_meter(device.meter);
      const Meter* ours = node_.find_meter(known->meter);
      if (theirs != nullptr && ours != nullptr && !theirs->parent.empty())
        names_[theirs->parent] = ours->parent;
      return;
    }
    name_freely(device.meter, "gpu");
    const Meter* meter = view_.find_meter(device.meter);
    const Meter* module = meter != nullptr ? view_.find_meter(meter->parent) : nullptr;
    if (module == nullptr || module->kind != MeterKind::module) return;
    // A module with a card's own counter holds no other card. Without hwmon, each rank calls its own module0.
    if (has_channel(view_, module->id, "nvml:energy") && has_channel(node_, module->id, "nvml:energy"))
      name_freely(module->id, "module");
    new_meters_.insert(module->id);
  }

  void name_freely(const std::string& id, std::string_view prefix) {
    std::string name = id;
    for (int number = 0; node_.find_meter(name) != nullptr || taken_.contains(name); ++number)
      name = formatted("{}{}", prefix, number);
    taken_.insert(name);
    names_[id] = name;
    new_meters_.insert(id);
  }

  /// A part, such as "gpu0/memory", follows its whole.
  std::string renamed(const std::string& id) const {
    const std::string whole = id.substr(0, id.find('/'));
    const auto name = names_.find(whole);
    return name == names_.end() ? id : (name->second.empty() ? "" : name->second + id.substr(whole.size()));
  }

  bool is_new(const std::string& id) const { return new_meters_.contains(id.substr(0, id.find('/'))); }

  void admit_meter(Meter meter) {
    const bool belongs_to_new_card = is_new(meter.id);
    meter.id = renamed(meter.id);
    meter.parent = renamed(meter.parent);
    Meter* known = node_.find_meter(meter.id);
    if (known == nullptr) {
      if (belongs_to_new_card) result_.added.meters.push_back(node_.meters.emplace_back(std::move(meter)));
      return;
    }
    const bool is_now_open = (known->exclusion == closed_to_job || known->exclusion == gpu_closed_to_job) &&
                             meter.exclusion != known->exclusion && !is_set_aside(meter);
    // The recorder saw no card that the meter overlaps.
    const bool now_overlaps = !new_meters_.empty() && is_set_aside(meter) && known->exclusion.empty();
    if (!is_now_open && !now_overlaps) return;
    known->exclusion = meter.exclusion;
    if (now_overlaps) known->parent.clear();
    result_.added.meters.push_back(*known);
  }

  void admit_channel(Channel channel) {
    const bool belongs_to_new_card = is_new(channel.meter);
    channel.meter = renamed(channel.meter);
    if (!belongs_to_new_card || has_channel(node_, channel.meter, channel.name)) {
      result_.channels.emplace_back();
      return;
    }
    result_.channels.emplace_back(static_cast<ChannelIndex>(node_.channels.size()));
    result_.added.channels.push_back(node_.channels.emplace_back(std::move(channel)));
  }

  void admit_device(Device device) {
    device.meter = renamed(device.meter);
    result_.devices.push_back(device);
    const auto known = std::ranges::find(node_.devices, device.id, &Device::id);
    if (known == node_.devices.end()) {
      result_.added.devices.push_back(node_.devices.emplace_back(std::move(device)));
      return;
    }
    // Each rank may be shown only its own MIG instance.
    for (const std::string& alias : device.aliases) {
      if (std::ranges::count(known->aliases, alias) == 0) known->aliases.push_back(alias);
    }
  }

  void admit_absence(const AbsentSource& absent) {
    const auto is_told = [&](const AbsentSource& known) {
      return known.leaves_energy_unmeasured && known.source == absent.source && known.reason == absent.reason;
    };
    if (absent.leaves_energy_unmeasured && std::ranges::none_of(node_.absent, is_told))
      result_.added.absent.push_back(node_.absent.emplace_back(absent));
  }

  const Inventory& view_;
  Inventory& node_;
  std::map<std::string, std::string> names_;  ///< From the view's to the node's.
  std::set<std::string> taken_;
  std::set<std::string> new_meters_;  ///< New cards and their modules, by the view's names.
  Admission result_;
};

}  // namespace

Admission admit_devices(const Inventory& view, Inventory& node) {
  return Admitter(view, node).admit();
}

}  // namespace wattline
