#include "sensors/topology/job_share.hpp"

#include <algorithm>
#include <set>
#include <thread>

#include "base/formatted.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "sensors/sources.hpp"
#include "sensors/sysfs/attributes.hpp"
#include "sensors/topology/overlap.hpp"
#include "sensors/visibility.hpp"

namespace wattline {
namespace {

std::string_view variable(const Environment& environment, std::string_view name) {
  const auto found = environment.find(name);
  return found == environment.end() ? std::string_view() : found->second;
}

constexpr std::string_view other_socket = "the job has no CPU on this socket";
constexpr std::string_view hidden_from_cuda = "not in CUDA_VISIBLE_DEVICES";
constexpr std::string_view hidden_from_rocm = "not in ROCR_, HIP_ or CUDA_VISIBLE_DEVICES";

/// A card counts, once, if any of its dies, partitions or MIG instances is visible.
std::set<std::string> meters_in_view(const Environment& environment, const std::vector<Device>& devices) {
  const auto visible = visible_devices(devices, environment);
  std::set<std::string> meters;
  for (const Device& device : devices) {
    if (!visible || std::ranges::count(*visible, device.id) > 0) meters.insert(device.meter);
  }
  return meters;
}

void exclude_hidden_gpus(const Environment& environment, Inventory& inventory) {
  const std::set<std::string> in_view = meters_in_view(environment, inventory.devices);
  for (const Device& device : inventory.devices) {
    Meter* meter = inventory.find_meter(device.meter);
    if (meter == nullptr || in_view.contains(meter->id) || !meter->exclusion.empty()) continue;
    meter->exclusion = device.vendor == nvidia_vendor ? hidden_from_cuda : hidden_from_rocm;
  }
}

/// hwmon shows every module, whereas NVML shows only the GPUs that the job's control group allows.
void exclude_modules_without_a_gpu(Inventory& inventory) {
  const auto has_gpu = [&](const Meter& module) {
    return module.kind == MeterKind::module && std::ranges::any_of(inventory.meters, [&](const Meter& meter) {
             return meter.kind == MeterKind::gpu && meter.parent == module.id;
           });
  };
  const bool all_gpus_answer = std::ranges::none_of(inventory.absent, [](const AbsentSource& absent) {
    return absent.source == source_name::nvml && absent.leaves_energy_unmeasured;
  });
  if (!all_gpus_answer || std::ranges::none_of(inventory.meters, has_gpu)) return;
  for (Meter& meter : inventory.meters) {
    if (meter.kind == MeterKind::module && !has_gpu(meter)) meter.exclusion = gpu_closed_to_job;
  }
}

/// The most CPUs that Slurm's variables prove the job to have here; 0 outside Slurm.
std::int64_t slurm_cpus(const Environment& environment) {
  // A list over all the job's nodes, such as "128(x2),64".
  std::optional<std::int64_t> on_every_node;
  for (const std::string_view entry : split(variable(environment, "SLURM_JOB_CPUS_PER_NODE"), ',')) {
    const std::int64_t cpus = parse_integer(entry.substr(0, entry.find('('))).value_or(0);
    on_every_node = std::min(on_every_node.value_or(cpus), cpus);
  }
  return std::max(on_every_node.value_or(0),
                  parse_integer(variable(environment, "SLURM_CPUS_ON_NODE")).value_or(0));
}

struct PartOfNode {
  std::int64_t allocated = 0;
  std::int64_t online = 0;

  std::string text() const { return formatted("the job has {} of the node's {} CPUs", allocated, online); }
};

/// Unset where the job has the node to itself, or nothing says otherwise.
std::optional<PartOfNode> part_of_node(const DiscoveryOptions& options) {
  const std::int64_t allocated = slurm_cpus(options.environment);
  if (allocated <= 0) return std::nullopt;
  std::int64_t online =
      std::ssize(sysfs::parse_cpu_list(sysfs::text(options.sysroot / "sys/devices/system/cpu/online")));
  if (online == 0) online = std::thread::hardware_concurrency();
  // Sites keep up to one core in eight for the system, even from a job that has the node to itself.
  return allocated * 8 < online * 7 ? std::optional(PartOfNode{allocated, online}) : std::nullopt;
}

void exclude_shared_node(const DiscoveryOptions& options, Inventory& inventory) {
  const auto node = std::ranges::find(inventory.meters, MeterKind::node, &Meter::kind);
  if (node == inventory.meters.end()) return;
  if (const auto part = part_of_node(options)) node->exclusion = part->text();
}

/// For a RAPL package and for its memory.
std::optional<int> socket_of(const Meter& meter) {
  if (meter.kind != MeterKind::package && meter.kind != MeterKind::dram) return std::nullopt;
  return sysfs::number_between(split(meter.id, '-').front(), name_of(meter.kind));
}

}  // namespace

void exclude_what_is_not_the_jobs(const DiscoveryOptions& options, Inventory& inventory) {
  exclude_hidden_gpus(options.environment, inventory);
  exclude_modules_without_a_gpu(inventory);
  exclude_shared_node(options, inventory);
}

bool is_withheld(const Meter& meter) {
  return meter.exclusion == hidden_from_cuda || meter.exclusion == hidden_from_rocm ||
         meter.exclusion == closed_to_job;
}

std::vector<Meter> admit_visible_gpus(const Environment& environment, const std::vector<Device>& open,
                                      Inventory& inventory) {
  std::vector<Meter> admitted;
  for (const std::string& id : meters_in_view(environment, open)) {
    Meter* meter = inventory.find_meter(id);
    if (meter == nullptr || !is_withheld(*meter)) continue;
    meter->exclusion.clear();
    admitted.push_back(*meter);
  }
  return admitted;
}

std::vector<Meter> keep_to_sockets_of(const DiscoveryOptions& options, const std::set<int>& cpus,
                                      Inventory& inventory) {
  if (!part_of_node(options)) return {};
  std::set<std::int64_t> sockets;
  for (const int cpu : cpus) {
    const auto file = formatted("sys/devices/system/cpu/cpu{}/topology/physical_package_id", cpu);
    sockets.insert(sysfs::integer(options.sysroot / file).value_or(-1));
  }
  const bool is_known = !sockets.empty() && !sockets.contains(-1);
  std::vector<Meter> changed;
  for (Meter& meter : inventory.meters) {
    const auto socket = socket_of(meter);
    if (!socket || (!meter.exclusion.empty() && meter.exclusion != other_socket)) continue;
    const std::string_view exclusion = is_known && !sockets.contains(*socket) ? other_socket : "";
    if (meter.exclusion == exclusion) continue;
    meter.exclusion = exclusion;
    changed.push_back(meter);
  }
  return changed;
}

std::optional<Warning> doubt_about_order(const Environment& environment, const std::vector<Device>& open) {
  if (!is_cuda_order_unknown(open, environment)) return std::nullopt;
  return Warning{
      "gpu-order-unknown",
      "the GPUs are of different models, so the indices in CUDA_VISIBLE_DEVICES cannot be matched to them "
      "and all are counted; list UUIDs there, or set CUDA_DEVICE_ORDER=PCI_BUS_ID"};
}

std::optional<Warning> doubt_about_reach(const Environment& environment, const Inventory& inventory) {
  std::int64_t open = 0;
  for (const Device& device : inventory.devices) {
    const Meter* meter = inventory.find_meter(device.meter);
    const bool is_closed = meter != nullptr && meter->exclusion == closed_to_job;
    if (!is_closed) open += std::max<std::int64_t>(1, std::ssize(device.aliases));
  }
  const std::int64_t allotted = parse_integer(variable(environment, "SLURM_GPUS_ON_NODE")).value_or(0);
  if (open == 0 || allotted <= open) return std::nullopt;
  return Warning{
      "gpus-out-of-reach",
      formatted("Slurm gave the step {} GPUs on this node but wattline can open only {}, so the total "
                "lacks the others; start wattline in every rank, or run with --gpu-bind=none",
                allotted, open)};
}

Warnings doubts_about_gpus(const Environment& environment, const Inventory& inventory) {
  Warnings warnings;
  for (const auto& doubt :
       {doubt_about_order(environment, inventory.devices), doubt_about_reach(environment, inventory)}) {
    if (doubt) warnings.push_back(*doubt);
  }
  return warnings;
}

std::optional<Warning> doubt_about_neighbours(const DiscoveryOptions& options, const Inventory& inventory) {
  const auto part = part_of_node(options);
  std::vector<std::string> shared;
  for (const Meter& meter : inventory.meters) {
    const Meter* parent = inventory.find_meter(meter.parent);
    const bool is_outermost = parent == nullptr || parent->kind == MeterKind::node;
    const bool is_host = meter.kind == MeterKind::package || meter.kind == MeterKind::dram ||
                         meter.kind == MeterKind::cpu || meter.kind == MeterKind::socket;
    if (is_host && is_outermost && meter.origin == Origin::measured && meter.exclusion.empty())
      shared.push_back(meter.id);
  }
  if (!part || shared.empty()) return std::nullopt;
  return Warning{
      "shared-node",
      formatted("{}, so {} may hold other jobs' energy too, and the total is an upper bound; ask for "
                "whole nodes with --exclusive",
                part->text(), first_few(shared))};
}

}  // namespace wattline
