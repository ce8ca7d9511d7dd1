#include "formats/traces/placing/trace_devices.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/formatted.hpp"
#include "base/wording.hpp"
#include "formats/limits.hpp"
#include "formats/regions/device_names.hpp"
#include "formats/traces/placing/file_names.hpp"

namespace wattline::formats {
namespace {

/// A value of --trace-device: "[FILE:]LABEL=GPU".
struct Rule {
  std::string text;
  std::string file;
  std::string label;
  std::string gpu;
  bool is_used = false;
};

Rule rule_of(const std::string& text) {
  const auto equals = text.rfind('=');
  if (equals == std::string::npos)
    throw Error("--trace-device " + excerpt(text) + " names no pair",
                "write it like 0=gpu2, rank1:0=gpu3 or same");
  const std::string left = text.substr(0, equals);
  const auto colon = left.rfind(':');
  return {text, colon == std::string::npos ? "" : left.substr(0, colon), left.substr(colon + 1),
          text.substr(equals + 1)};
}

std::string bare_uuid(std::string_view uuid) {
  std::string text = to_lower(uuid);
  if (text.starts_with("gpu-") || text.starts_with("mig-")) text.erase(0, 4);
  std::erase(text, '-');
  return text;
}

bool has_uuid(const Device& gpu, const std::string& uuid) {
  const auto is_same = [&](const std::string& known) { return bare_uuid(known) == bare_uuid(uuid); };
  return !uuid.empty() && (is_same(gpu.uuid) || std::ranges::any_of(gpu.aliases, is_same));
}

bool are_known_to_differ(const Device& gpu, const TraceDevice& traced) {
  return (!gpu.uuid.empty() && !traced.uuid.empty()) ||
         (!gpu.pci_address.empty() && !traced.pci_address.empty());
}

std::set<std::string> used_labels(const Trace& trace) {
  std::set<std::string> labels;
  for (const Span& span : trace.spans) {
    if (const auto& device = trace.tracks[span.track].device) labels.insert(*device);
  }
  if (labels.size() > limits::most_devices) {
    throw Error::in_file(trace.file, formatted("it has more than {} devices", limits::most_devices),
                         "check that the file is whole");
  }
  return labels;
}

class DeviceTies {
 public:
  DeviceTies(std::span<Trace> traces, const ImportOptions& options, Recording& recording)
      : traces_(traces), recording_(recording) {
    for (const std::string& text : options.trace_devices) {
      by_number_ = by_number_ || text == "same";
      if (text != "same") rules_.push_back(rule_of(text));
    }
    std::ranges::stable_partition(rules_, [](const Rule& rule) { return !rule.file.empty(); });
    for (const Trace& trace : traces) {
      const auto& labels = labels_.emplace_back(used_labels(trace));
      all_labels_.insert(labels.begin(), labels.end());
      if (!labels.empty()) sessions_.insert(trace.session);
    }
    Inventory& inventory = recording.inventory;
    if (!all_labels_.empty() && is_one_bare_meter(inventory))
      inventory.devices.push_back({.id = inventory.meters.front().id, .meter = inventory.meters.front().id});
    for (const Device& device : inventory.devices) {
      if (inventory.find_meter(device.meter) != nullptr) gpus_.push_back(device);
    }
  }

  void tie() {
    for (std::size_t index = 0; index < traces_.size(); ++index) {
      Trace& trace = traces_[index];
      std::map<std::string, std::string> ids;
      for (const std::string& label : labels_[index]) ids[label] = id_for(trace, label);
      for (Track& track : trace.tracks) {
        if (track.device) track.device = ids[*track.device];
      }
    }
    for (const Rule& rule : rules_) {
      if (rule.is_used) continue;
      throw Error("--trace-device " + excerpt(rule.text) + " is for no device that ran anything",
                  all_labels_.empty()
                      ? "leave it out"
                      : "the traces have " + first_few({all_labels_.begin(), all_labels_.end()}));
    }
    if (!unmatched_.empty() && !recording_.inventory.meters.empty()) warn_of_unmatched();
  }

 private:
  std::string id_for(const Trace& trace, const std::string& label) {
    const auto listed = std::ranges::find(trace.devices, label, &TraceDevice::label);
    const TraceDevice traced = listed == trace.devices.end() ? TraceDevice{label} : *listed;
    const Device* gpu = given_for(trace, label);
    if (gpu == nullptr) gpu = identified(traced);
    if (gpu == nullptr) gpu = only_one(trace, traced);
    if (gpu != nullptr) return gpu->id;
    const std::string id = traces_.size() > 1 ? formatted("{}:{}", trace.file, label) : "traced " + label;
    recording_.inventory.devices.push_back({.id = id, .name = traced.name});
    unmatched_.push_back(traces_.size() > 1 ? formatted("{} of {}", excerpt(label), trace.file)
                                            : excerpt(label));
    return id;
  }

  const Device* given_for(const Trace& trace, const std::string& label) {
    const auto rule = std::ranges::find_if(rules_, [&](const Rule& each) {
      return each.label == label && (each.file.empty() || is_file_called(trace.file, each.file));
    });
    if (rule == rules_.end())
      return by_number_ ? device_called(gpus_, label.substr(label.rfind(' ') + 1)) : nullptr;
    rule->is_used = true;
    if (const Device* gpu = device_called(gpus_, rule->gpu)) return gpu;
    throw Error("--trace-device " + excerpt(rule->text) + " names no GPU among the readings",
                gpus_.empty() ? "they are of no GPU, so leave it out" : "use one of " + gpu_names());
  }

  const Device* identified(const TraceDevice& traced) const {
    const auto found = std::ranges::find_if(gpus_, [&](const Device& gpu) {
      return has_uuid(gpu, traced.uuid) ||
             (!gpu.pci_address.empty() && gpu.pci_address == traced.pci_address);
    });
    return found == gpus_.end() ? nullptr : &*found;
  }

  const Device* only_one(const Trace& trace, const TraceDevice& traced) {
    const auto is_the_jobs = [&](const Device& gpu) {
      return recording_.inventory.find_meter(gpu.meter)->exclusion.empty();
    };
    if (all_labels_.size() != 1 || std::ranges::count_if(gpus_, is_the_jobs) != 1) return nullptr;
    const Device& gpu = *std::ranges::find_if(gpus_, is_the_jobs);
    if (are_known_to_differ(gpu, traced)) return nullptr;
    const bool saw_others = std::ranges::any_of(trace.devices, [&](const TraceDevice& other) {
      return other.label != traced.label &&
             (other.pci_address.empty() || other.pci_address != traced.pci_address);
    });
    if ((saw_others || sessions_.size() > 1) && !std::exchange(has_assumed_, true)) {
      recording_.warnings.push_back(
          {"assumed-device",
           formatted("the kernels are taken to have run on {}, the only GPU among the readings, though {}; "
                     "--trace-device {}={} confirms it",
                     gpu.meter, saw_others ? "the program saw several" : "each process may have had its own",
                     shell_quoted(traced.label), shell_quoted(gpu.meter))});
    }
    return &gpu;
  }

  std::string gpu_names() const {
    std::vector<std::string> names;
    names.reserve(gpus_.size());
    for (const Device& gpu : gpus_) names.push_back(gpu.meter);
    return first_few(names);
  }

  void warn_of_unmatched() {
    const std::string remedy =
        gpus_.empty()
            ? "give a log of the GPUs' power"
            : formatted(
                  "a process numbers GPUs in its own way, so name them among {}: --trace-device "
                  "[FILE:]{}={}, or --trace-device same if the numbers agree",
                  gpu_names(), shell_quoted(*all_labels_.begin()), shell_quoted(gpus_.front().meter));
    recording_.warnings.push_back(
        {"unmetered-device",
         formatted(
             "nothing tells which meter measures the traced {} {}, so the kernels there have times but no "
             "energy; {}",
             unmatched_.size() == 1 ? "device" : "devices", first_few(unmatched_), remedy)});
  }

  std::span<Trace> traces_;
  Recording& recording_;
  std::vector<Rule> rules_;
  bool by_number_ = false;
  std::vector<Device> gpus_;                   ///< Those that are measured.
  std::vector<std::set<std::string>> labels_;  ///< By trace: those that ran something.
  std::set<std::string> all_labels_;
  std::set<std::string> sessions_;
  std::vector<std::string> unmatched_;
  bool has_assumed_ = false;
};

}  // namespace

void tie_trace_devices(std::span<Trace> traces, const ImportOptions& options, Recording& recording) {
  DeviceTies(traces, options, recording).tie();
}

}  // namespace wattline::formats
