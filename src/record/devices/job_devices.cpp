#include "record/devices/job_devices.hpp"

#include <algorithm>
#include <utility>

#include "base/formatted.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "record/launch.hpp"
#include "sensors/sources.hpp"
#include "sensors/topology/job_share.hpp"
#include "sensors/visibility.hpp"

namespace wattline {
namespace {

constexpr const char* cuda_variable = "CUDA_VISIBLE_DEVICES";

std::vector<std::string> ids_of(const std::vector<Device>& devices) {
  std::vector<std::string> ids(devices.size());
  std::ranges::transform(devices, ids.begin(), &Device::id);
  return ids;
}

bool cuda_finds(const std::vector<Device>& devices, std::string_view name) {
  const auto found = visible_devices(devices, {{cuda_variable, std::string(name)}});
  return found && !found->empty();
}

bool is_uuid(std::string_view name) {
  return name.starts_with("GPU-") || name.starts_with("MIG-");
}

bool has_nvidia_hardware(const Inventory& inventory) {
  return std::ranges::count(inventory.devices, nvidia_vendor, &Device::vendor) > 0 ||
         std::ranges::any_of(inventory.absent, [](const AbsentSource& absent) {
           return absent.source == source_name::nvml &&
                  (absent.leaves_energy_unmeasured || absent.reason.starts_with(cannot_open_gpu));
         });
}

}  // namespace

JobDevices::JobDevices(Inventory inventory, std::filesystem::path sysroot, bool has_ranks)
    : inventory_(std::move(inventory)),
      sysroot_(std::move(sysroot)),
      has_ranks_(has_ranks),
      open_to_recorder_(inventory_.devices) {}

Admission JobDevices::admit_view(int launcher_rank, const Inventory& view) {
  Admission admission = admit_devices(view, inventory_);
  open_to_rank_[launcher_rank] = admission.devices;
  return admission;
}

const std::vector<Device>& JobDevices::open_to(const Environment& environment) const {
  const auto own = open_to_rank_.find(launcher_rank_in(environment).value_or(-1));
  return own == open_to_rank_.end() ? open_to_recorder_ : own->second;
}

std::vector<Meter> JobDevices::admit_rank(const Environment& environment, const std::vector<int>& cpus) {
  last_rank_ = environment;
  note_named_devices(environment);
  if (auto doubt = doubt_about_order(environment, open_to(environment)))
    warnings_.push_back(std::move(*doubt));
  std::vector<Meter> changed = admit_visible_gpus(environment, open_to(environment), inventory_);
  cpus_.insert(cpus.begin(), cpus.end());
  for (Meter& meter : keep_to_sockets_of({sysroot_, environment}, cpus_, inventory_))
    changed.push_back(std::move(meter));
  return changed;
}

/// A lone program is not taken to use a GPU merely because the node has one.
void JobDevices::note_named_devices(const Environment& environment) {
  const std::vector<Device>& open = open_to(environment);
  const auto visible = visible_devices(open, environment);
  if (visible || has_ranks_) {
    for (std::string& id : visible.value_or(ids_of(open))) used_.insert(std::move(id));
  }
  const std::string list = value_of(environment, cuda_variable);
  bool is_first = true;
  for (const std::string_view entry : split(list, ',')) {
    // Lists of indices are often longer than the node has cards.
    const bool is_meant = is_uuid(entry) || (is_first && parse_integer(entry).value_or(-1) >= 0);
    if (is_meant && !cuda_finds(open, entry)) cuda_names_.emplace(entry);
    is_first = false;
  }
}

std::vector<Meter> JobDevices::admit_used(const std::set<std::string>& device_ids) {
  std::vector<Meter> changed;
  for (const std::string& id : device_ids) {
    used_.insert(id);
    const auto device = std::ranges::find(inventory_.devices, id, &Device::id);
    Meter* meter = device == inventory_.devices.end() ? nullptr : inventory_.find_meter(device->meter);
    if (meter == nullptr || !is_withheld(*meter)) continue;
    meter->exclusion.clear();
    changed.push_back(*meter);
  }
  return changed;
}

std::optional<std::vector<std::string>> JobDevices::visible_to(const Environment& environment) const {
  const std::vector<Device>& open = open_to(environment);
  auto visible = visible_devices(open, environment);
  // A later rank may bring more devices, which this one cannot open.
  return visible || !has_ranks_ || inventory_.devices.empty() ? visible : ids_of(open);
}

std::optional<Warning> JobDevices::unread_devices() const {
  const auto is_whole_node = [](const Meter& meter) {
    return meter.kind == MeterKind::node && meter.exclusion.empty();
  };
  if (std::ranges::any_of(inventory_.meters, is_whole_node)) return std::nullopt;
  std::vector<std::string> unread;
  for (const std::string& id : used_) {
    const auto device = std::ranges::find(inventory_.devices, id, &Device::id);
    if (device == inventory_.devices.end() || device->meter.empty()) unread.push_back(id);
  }
  for (const std::string& name : cuda_names_) {
    if (has_nvidia_hardware(inventory_) && !(is_uuid(name) && cuda_finds(inventory_.devices, name)))
      unread.push_back(formatted("'{}' in {}", name, cuda_variable));
  }
  for (const AbsentSource& absent : inventory_.absent) {
    const bool is_for_gpus = absent.source == source_name::nvml || absent.source == source_name::amdgpu;
    if (has_ranks_ && unread.empty() && is_for_gpus && absent.leaves_energy_unmeasured)
      unread.push_back(absent.reason);
  }
  if (unread.empty()) return std::nullopt;
  return Warning{
      "device-unread",
      formatted("the job has a GPU that no process could read, so the total is incomplete ({}); run "
                "'wattline sensors' in its place to see why",
                first_few(unread))};
}

Warnings JobDevices::take_warnings(bool at_end) {
  if (at_end) {
    for (const auto& doubt : {doubt_about_reach(last_rank_, inventory_), unread_devices(),
                              doubt_about_neighbours({sysroot_, last_rank_}, inventory_)}) {
      if (doubt) warnings_.push_back(*doubt);
    }
  }
  Warnings news = std::exchange(warnings_, {});
  std::erase_if(news, [&](const Warning& warning) { return !told_.insert(warning.code).second; });
  return news;
}

}  // namespace wattline
