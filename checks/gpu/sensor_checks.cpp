#include <algorithm>
#include <set>

#include "base/formatted.hpp"
#include "base/text.hpp"
#include "checks.hpp"

namespace wattline::gpu_check {
namespace {

std::string text_of(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

/// The NVML channels of the GPU under test, its memory and its module.
std::vector<Json> nvml_channels(Rig& rig) {
  const Json& gpu = rig.gpu_meter();
  std::vector<Json> channels;
  for (const Json& meter : rig.survey().at("meters")) {
    if (meter != gpu && meter.at("parent") != gpu.at("id") && meter.at("id") != gpu.at("parent")) continue;
    for (const Json& channel : meter.at("channels")) {
      if (text_of(channel.at("name")).starts_with("nvml:")) channels.push_back(channel);
    }
  }
  return channels;
}

/// Whether wattline counts the same GPUs that CUDA sees under this list.
bool agrees_with_cuda(Rig& rig, const std::string& label, const std::string& list, Words& figures) {
  const Words variables{"CUDA_VISIBLE_DEVICES=" + list};
  const Words seen = rig.cuda_devices("cuda-devices-" + label, variables);
  const Json survey = rig.wattline_json("sensors-" + label, {"sensors"}, variables);
  std::set<std::string> counted;
  for (const Json& device : survey.at("devices")) {
    if (device.at("vendor") != "NVIDIA" || device.at("meter").is_null()) continue;
    const Json& meter = row_with(survey.at("meters"), "id", device.at("meter"));
    if (meter.at("left_out_because").is_null()) counted.insert(text_of(device.at("pci_address")));
  }
  const bool agrees = counted == std::set(seen.begin(), seen.end());
  figures.push_back(formatted("{} {}/{}{}", label, counted.size(), seen.size(), agrees ? "" : " DIFFERENT"));
  return agrees;
}

}  // namespace

Verdict check_discovery(Rig& rig) {
  const Json& device = rig.device();
  const Json& meter = rig.gpu_meter();
  return passes_if(meter.at("left_out_because").is_null() && meter.at("origin") == "measured",
                   formatted("{} at {} is {}; driver {}, power cap {} W", text_of(device.at("name")),
                             text_of(device.at("pci_address")), text_of(meter.at("id")),
                             text_of(device.at("properties").value("driver", Json())),
                             text_of(meter.at("properties").value("power_cap_w", Json()))));
}

Verdict check_channels(Rig& rig) {
  const std::vector<Json> channels = nvml_channels(rig);
  std::set<std::string> wanted{"power", "power_cap", "frequency", "temperature", "throttle"};
  if (!rig.device().at("properties").contains("mig")) wanted.insert("utilisation");
  Words faults;
  for (const Json& channel : channels) {
    wanted.erase(text_of(channel.at("quantity")));
    if (channel.at("readings") > 0 && channel.at("failed_reads") == 0) continue;
    faults.push_back(formatted("{}: {}", text_of(channel.at("name")), text_of(channel.at("failure"))));
  }
  for (const std::string& quantity : wanted) faults.push_back("no channel for " + quantity);
  return passes_if(faults.empty(), faults.empty() ? formatted("all {} answer every read", channels.size())
                                                  : join(faults, "; "));
}

Verdict check_refresh(Rig& rig) {
  const Json& meter = rig.counter_meter();
  const Json& channel = row_with(meter.at("channels"), "name", meter.at("channel"));
  const double period_s = channel.at("update_period_s");
  const double cost_s = channel.at("read_cost_s");
  const bool observed = channel.at("update_period_observed");
  // An idle card's gauge may stand still, but a counter has to move.
  return passes_if((observed || channel.at("quantity") == "power") && period_s <= 0.25 && cost_s <= 0.025,
                   formatted("{} refreshes every {} ({}; limit 250 ms) and a read takes {} (limit 25 ms)",
                             text_of(channel.at("name")), format_duration(period_s),
                             observed ? "observed" : "not observed", format_duration(cost_s)));
}

Verdict check_scopes(Rig& rig) {
  const Json& gpu = rig.gpu_meter();
  const double gpu_w = gpu.at("mean_power_w");
  Words figures{formatted("GPU {:.1f} W", gpu_w)};
  bool nested = true;
  for (const Json& meter : rig.survey().at("meters")) {
    const bool is_memory = meter.at("parent") == gpu.at("id");
    if (!is_memory && (meter.at("id") != gpu.at("parent") || meter.at("kind") != "module")) continue;
    const double watts = meter.at("mean_power_w");
    nested &= is_memory ? watts > 0 && watts < gpu_w : watts > gpu_w;
    figures.push_back(formatted("{} {:.1f} W", is_memory ? "its memory" : "its module", watts));
  }
  if (figures.size() == 1) return skipped("this GPU reports neither memory nor module power");
  return passes_if(nested, join(figures, ", "));
}

Verdict check_mig(Rig& rig) {
  if (!rig.device().at("properties").contains("mig")) return skipped("MIG is off");
  const Words instances = rig.device().at("aliases");
  if (instances.empty()) return passes_if(false, "MIG is on, but wattline lists no instance");
  Words figures;
  const bool agrees = agrees_with_cuda(rig, "mig", instances.front(), figures);
  return passes_if(
      agrees, formatted("{} instances; cards counted/seen by CUDA: {}", instances.size(), figures.front()));
}

Verdict check_visibility(Rig& rig) {
  const std::string uuid = rig.device().at("uuid");
  Words figures;
  bool agrees = true;
  for (const auto& [label, list] : {std::pair<const char*, std::string>{"empty", ""},
                                    {"index", "0"},
                                    {"uuid", uuid},
                                    {"prefix", uuid.substr(0, 12)},
                                    {"invalid", "-1,0"}}) {
    agrees &= agrees_with_cuda(rig, label, list, figures);
  }
  return passes_if(agrees, "cards counted/seen by CUDA: " + join(figures, ", "));
}

}  // namespace wattline::gpu_check
