#include "formats/otf2/metrics/meter_tree.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "base/formatted.hpp"
#include "formats/otf2/metrics/repeated_metrics.hpp"
#include "formats/otf2/metrics/unknown_metrics.hpp"
#include "formats/text/characters.hpp"

namespace wattline::formats::otf2 {
namespace {

bool has_model(const Inventory& inventory, std::string_view model) {
  return std::ranges::any_of(inventory.devices,
                             [&](const Device& device) { return contains(device.name, model); });
}

/// Catches a sensor that is not wired up, and a unit that is not what the name or the declaration says.
void exclude_implausible(MetricChannel& metric) {
  constexpr double least_watts = 0.005;
  constexpr double most_watts = 1e5;
  const auto& readings = metric.channel.readings;
  const double seconds = to_seconds(readings.back().time - readings.front().time);
  const double mean_watts = rough_joules(metric.channel) / seconds;
  if (mean_watts > most_watts ||
      (mean_watts > 0 && mean_watts < least_watts && metric.meaning.kind != MeterKind::uncore)) {
    metric.exclusion = formatted("its mean of {:.3g} W is implausible, so its unit is in doubt", mean_watts);
  } else if (readings.back().raw == 0 && mean_watts == 0) {
    metric.exclusion = "it always reads zero";
  }
}

/// Where two families measure the same part, the one that is closer to it counts.
void exclude_repeats(std::vector<MetricChannel>& metrics, bool apu) {
  const auto present = [&](Family family, MeterKind kind) {
    return std::ranges::any_of(metrics, [&](const MetricChannel& other) {
      return other.exclusion.empty() && other.meaning.family == family && other.meaning.kind == kind;
    });
  };
  const bool vendor_gpus = present(Family::gpu_vendor, MeterKind::gpu);
  const bool apu_counted = apu && (vendor_gpus || present(Family::cray, MeterKind::gpu));
  const bool modules = present(Family::grace, MeterKind::module);
  const bool grace =
      modules || present(Family::grace, MeterKind::socket) || present(Family::grace, MeterKind::cpu);
  const bool packages = present(Family::rapl, MeterKind::package);
  for (auto& [name, meaning, channel, exclusion, is_repeat] : metrics) {
    if (!exclusion.empty()) continue;
    const bool cray = meaning.family == Family::cray;
    const bool is_gpu = meaning.kind == MeterKind::gpu;
    const bool host_part = meaning.family == Family::rapl || meaning.family == Family::powercap ||
                           (cray && !is_gpu && meaning.kind != MeterKind::node);
    if (cray && is_gpu && (vendor_gpus || modules)) exclusion = "the GPUs' own sensors cover the same boards";
    if (host_part && apu_counted) exclusion = "the APUs' meters cover the CPU and its memory";
    if (host_part && grace) exclusion = "Grace's own sensors cover the CPU";
    if (meaning.family == Family::powercap && packages)
      exclusion = "RAPL's own metrics cover the same packages";
  }
}

std::string meter_id(const MetricChannel& metric) {
  const auto& [unit, family, kind, index, timing] = metric.meaning;
  if (!metric.exclusion.empty() || kind == MeterKind::other) return metric.metric;
  if (family == Family::cray && kind != MeterKind::gpu)
    return kind == MeterKind::dram ? "memory" : std::string(name_of(kind));
  if (kind == MeterKind::platform) return "psys";
  if (family == Family::rapl && kind != MeterKind::package)
    return formatted("package{}/{}", index, name_of(kind));
  if (kind == MeterKind::cpu || kind == MeterKind::sysio)
    return formatted("socket{}/{}", index, name_of(kind));
  return formatted("{}{}", name_of(kind), index);
}

/// The meters that would contain this one, from the nearest out.
std::vector<std::string> possible_parents(const MetricMeaning& meaning) {
  const auto numbered = [&](std::string_view kind) { return formatted("{}{}", kind, meaning.index); };
  if (meaning.kind == MeterKind::node || meaning.kind == MeterKind::platform) return {};
  if (meaning.family == Family::cray || meaning.kind == MeterKind::module) return {"node"};
  switch (meaning.kind) {
    case MeterKind::core:
    case MeterKind::uncore:
      return {numbered("package"), "cpu", "node"};
    case MeterKind::package:
      return {"cpu", "node"};
    case MeterKind::dram:
      return {"memory", "node"};
    case MeterKind::cpu:
    case MeterKind::sysio:
      return {numbered("socket"), numbered("module"), "node"};
    default:
      return {numbered("module"), "node"};
  }
}

/// A GPU's meter has its number, except that both dies of an MI250 are behind the sensor of the first, and a
/// Cray counter is for a whole card.
void tie_devices(Recording& recording, bool by_card) {
  Inventory& inventory = recording.inventory;
  for (auto& device : inventory.devices) {
    const bool is_clear =
        device.index && std::ranges::count(inventory.devices, device.index, &Device::index) == 1;
    if (is_clear) {
      const int index = *device.index;
      const int sensor = !contains(device.name, "MI250") ? index : (by_card ? index / 2 : index - index % 2);
      if (Meter* meter = inventory.find_meter(formatted("gpu{}", sensor))) {
        device.meter = meter->id;
        if (!device.name.empty()) meter->description = device.name;
      }
    }
    if (device.meter.empty() && !inventory.meters.empty()) {
      recording.warnings.push_back(
          {"unmetered-device",
           formatted("no metric is known to measure the device {}, so its kernels have times "
                     "but no energy; add its power or energy metric to the trace",
                     excerpt(device.id))});
    }
  }
  for (const auto& meter : inventory.meters) {
    const bool is_gpu = meter.kind == MeterKind::gpu || meter.kind == MeterKind::apu;
    if (is_gpu && meter.exclusion.empty() &&
        std::ranges::count(inventory.devices, meter.id, &Device::meter) == 0 &&
        std::ranges::count(inventory.devices, meter.id, &Device::id) == 0) {
      inventory.devices.push_back({.id = meter.id, .meter = meter.id});
    }
  }
}

void warn_of_exclusions(Recording& recording, const std::vector<MetricChannel>& metrics) {
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const auto& metric : metrics) {
    if (!metric.exclusion.empty()) by_reason[metric.exclusion].push_back(excerpt(metric.metric));
  }
  for (const auto& [reason, names] : by_reason) {
    recording.warnings.push_back(
        {"metric-not-counted", formatted("not counted: {} ({}); --column chooses the metrics to count",
                                         join(names, ", "), reason)});
  }
  const auto is_zone = [](const MetricChannel& metric) {
    return metric.meaning.family == Family::powercap && metric.exclusion.empty();
  };
  if (std::ranges::count_if(metrics, is_zone) > 1) {
    recording.warnings.push_back({"assumed-meters",
                                  "the powercap zones are taken for packages and added; if one is "
                                  "psys, which contains the others, choose one with --column"});
  }
}

}  // namespace

void add_meters(Recording& recording, std::vector<MetricChannel> metrics) {
  Inventory& inventory = recording.inventory;
  // Only devices that ran a kernel are described; the node's others are taken to be alike.
  const bool apu = has_model(inventory, "MI300A");
  for (auto& metric : metrics) exclude_implausible(metric);
  exclude_repeats(metrics, apu);
  join_repeats(metrics);
  choose_among_unknown(metrics, recording.warnings);
  std::ranges::sort(metrics, {}, [](const MetricChannel& metric) {
    return std::tuple(!metric.exclusion.empty(), metric.meaning.kind, metric.meaning.index, metric.is_repeat,
                      metric.metric);
  });
  warn_of_exclusions(recording, metrics);

  bool by_card = false;
  for (auto& metric : metrics) {
    const std::string id = meter_id(metric);
    const auto& meaning = metric.meaning;
    if (inventory.find_meter(id) == nullptr) {
      const bool is_gpu_board = meaning.kind == MeterKind::gpu && meaning.family != Family::unknown;
      const auto kind = apu && is_gpu_board ? MeterKind::apu : meaning.kind;
      inventory.meters.push_back(
          {.id = id,
           .kind = kind,
           .description = is_gpu_board ? (apu ? "APU: GPU, CPU and memory" : "GPU board") : metric.metric,
           .exclusion = metric.exclusion});
    }
    by_card = by_card ||
              (meaning.family == Family::cray && meaning.kind == MeterKind::gpu && metric.exclusion.empty());
    metric.channel.meter = id;
  }
  for (auto& metric : metrics) {
    // An excluded meter gets no parent, since that would keep the parent from being counted too.
    for (const auto& parent :
         metric.exclusion.empty() ? possible_parents(metric.meaning) : std::vector<std::string>()) {
      Meter& meter = *inventory.find_meter(metric.channel.meter);
      if (meter.parent.empty() && meter.id != parent && inventory.find_meter(parent) != nullptr)
        meter.parent = parent;
    }
    inventory.channels.push_back(std::move(metric.channel));
  }
  tie_devices(recording, by_card);
}

}  // namespace wattline::formats::otf2
