#include "sensors/topology/job_share.hpp"

#include <algorithm>
#include <set>
#include <thread>

#include "base/formatted.hpp"
#include "base/text.hpp"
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

constexpr std::string_view hidden_from_cuda = "not in CUDA_VISIBLE_DEVICES";
constexpr std::string_view hidden_from_rocm = "not in ROCR_, HIP_ or CUDA_VISIBLE_DEVICES";

/// A card counts, once, if any of its dies, partitions or MIG instances is visible.
std::set<std::string> meters_in_view(const Environment& environment, const Inventory& inventory) {
  const auto visible = visible_devices(inventory.devices, environment);
  std::set<std::string> meters;
  for (const Device& device : inventory.devices) {
    if (!visible || std::ranges::count(*visible, device.id) > 0) meters.insert(device.meter);
  }
  return meters;
}

void exclude_hidden_gpus(const Environment& environment, Inventory& inventory) {
  const std::set<std::string> in_view = meters_in_view(environment, inventory);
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
    if (meter.kind == MeterKind::module && !has_gpu(meter))
      meter.exclusion = "its GPU is not open to this job";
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

void exclude_shared_node(const DiscoveryOptions& options, Inventory& inventory) {
  const auto node = std::ranges::find(inventory.meters, MeterKind::node, &Meter::kind);
  const std::int64_t allocated = slurm_cpus(options.environment);
  if (node == inventory.meters.end() || allocated <= 0) return;
  std::int64_t online =
      std::ssize(sysfs::parse_cpu_list(sysfs::text(options.sysroot / "sys/devices/system/cpu/online")));
  if (online == 0) online = std::thread::hardware_concurrency();
  // Sites keep up to one core in eight for the system, even from a job that has the node to itself.
  if (allocated * 8 < online * 7) {
    node->exclusion = formatted("the job has {} of the node's {} CPUs", allocated, online);
  }
}

}  // namespace

void exclude_what_is_not_the_jobs(const DiscoveryOptions& options, Inventory& inventory) {
  exclude_hidden_gpus(options.environment, inventory);
  exclude_modules_without_a_gpu(inventory);
  exclude_shared_node(options, inventory);
}

std::vector<Meter> admit_visible_gpus(const Environment& environment, Inventory& inventory) {
  std::vector<Meter> admitted;
  for (const std::string& id : meters_in_view(environment, inventory)) {
    Meter* meter = inventory.find_meter(id);
    if (meter == nullptr || (meter->exclusion != hidden_from_cuda && meter->exclusion != hidden_from_rocm))
      continue;
    meter->exclusion.clear();
    admitted.push_back(*meter);
  }
  return admitted;
}

Warnings doubts_about_gpus(const Environment& environment, const Inventory& inventory) {
  Warnings warnings;
  if (is_cuda_order_unknown(inventory.devices, environment)) {
    warnings.push_back(
        {"gpu-order-unknown",
         "the GPUs are of different models, so the indices in CUDA_VISIBLE_DEVICES cannot be matched to them "
         "and all are counted; list UUIDs there, or set CUDA_DEVICE_ORDER=PCI_BUS_ID"});
  }
  std::int64_t open = 0;
  for (const Device& device : inventory.devices) {
    const Meter* meter = inventory.find_meter(device.meter);
    const bool is_closed = meter != nullptr && meter->exclusion == closed_to_job;
    if (!is_closed) open += std::max<std::int64_t>(1, std::ssize(device.aliases));
  }
  const std::int64_t allotted = parse_integer(variable(environment, "SLURM_GPUS_ON_NODE")).value_or(0);
  if (open > 0 && allotted > open) {
    warnings.push_back(
        {"gpus-out-of-reach",
         formatted(
             "Slurm gave the step {} GPUs on this node but wattline can open only {}, so the total lacks the "
             "others; run with --gpu-bind=none, and choose each rank's GPU by its environment",
             allotted, open)});
  }
  return warnings;
}

}  // namespace wattline
