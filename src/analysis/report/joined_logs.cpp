#include "analysis/report/joined_logs.hpp"

#include <algorithm>
#include <iterator>
#include <set>

#include "analysis/energy/intervals.hpp"
#include "base/error.hpp"
#include "base/formatted.hpp"

namespace wattline {
namespace {

Interval span_of(const Recording& recording) {
  Interval span{all_time.end, all_time.start};
  for (const Channel& channel : recording.inventory.channels) {
    if (channel.readings.empty()) continue;
    span = {std::min(span.start, channel.readings.front().time),
            std::max(span.end, channel.readings.back().time)};
  }
  return span;
}

bool share_a_device(const Inventory& a, const Inventory& b) {
  const bool same_uuid = std::ranges::any_of(a.devices, [&](const Device& device) {
    return !device.uuid.empty() && std::ranges::count(b.devices, device.uuid, &Device::uuid) > 0;
  });
  return same_uuid || std::ranges::equal(a.channels, b.channels, [](const Channel& x, const Channel& y) {
           return x.meter == y.meter && std::ranges::equal(x.readings, y.readings, [](Reading p, Reading q) {
                    return p.time == q.time && p.raw == q.raw;
                  });
         });
}

void check_pair(const NamedLog& a, const NamedLog& b) {
  const std::string both = formatted("{} and {}", a.name, b.name);
  if (a.recording.timed != b.recording.timed || a.recording.unix_offset != b.recording.unix_offset) {
    throw Error::in_file(both, "they are not on one time axis, as only one has dates or times",
                         "report them one by one");
  }
  if (overlap(span_of(a.recording), span_of(b.recording)) > 0 &&
      share_a_device(a.recording.inventory, b.recording.inventory)) {
    throw Error::in_file(both, "they log the same device over the same time, which would count twice",
                         "give one of them");
  }
}

bool ids_collide(const std::vector<NamedLog>& logs) {
  std::set<std::string> seen;
  for (const NamedLog& log : logs) {
    for (const Meter& meter : log.recording.inventory.meters) {
      if (!seen.insert(meter.id).second) return true;
    }
  }
  return false;
}

void prefix_ids(Inventory& inventory, const std::string& prefix) {
  const auto rename = [&](std::string& id) {
    if (!id.empty()) id.insert(0, prefix);
  };
  for (Meter& meter : inventory.meters) {
    for (std::string* id : {&meter.id, &meter.parent, &meter.may_mirror}) rename(*id);
  }
  for (Device& device : inventory.devices) {
    for (std::string* id : {&device.id, &device.meter}) rename(*id);
  }
  for (Channel& channel : inventory.channels) rename(channel.meter);
}

}  // namespace

Recording joined_logs(std::vector<NamedLog> logs) {
  for (std::size_t i = 0; i < logs.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) check_pair(logs[j], logs[i]);
  }
  Recording joined{.unix_offset = logs.at(0).recording.unix_offset, .timed = logs.at(0).recording.timed};
  for (const NamedLog& log : logs) {
    const Properties& properties = log.recording.provenance.properties;
    joined.provenance.properties.insert(properties.begin(), properties.end());
  }
  const bool keep_apart = ids_collide(logs);
  if (keep_apart) {
    joined.warnings.push_back({"logs-added",
                               "the logs use the same meter names and are added up as separate devices; "
                               "if two of them watch one device, its energy counts twice"});
  }
  for (auto& [name, log] : logs) {
    if (keep_apart) prefix_ids(log.inventory, name + ":");
    std::ranges::move(log.inventory.devices, std::back_inserter(joined.inventory.devices));
    std::ranges::move(log.inventory.meters, std::back_inserter(joined.inventory.meters));
    std::ranges::move(log.inventory.channels, std::back_inserter(joined.inventory.channels));
    std::ranges::move(log.warnings, std::back_inserter(joined.warnings));
    joined.complete = joined.complete && log.complete;
  }
  return joined;
}

}  // namespace wattline
