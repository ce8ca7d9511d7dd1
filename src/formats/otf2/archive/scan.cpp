#include "formats/otf2/archive/scan.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <unordered_map>
#include <utility>

namespace wattline::formats::otf2 {
namespace {

double value_of(OTF2_Type type, OTF2_MetricValue value) {
  if (type == OTF2_TYPE_DOUBLE) return value.floating_point;
  // PAPI's values are signed, whatever the trace declares.
  return static_cast<double>(value.signed_int);
}

/// A metric that is read at every enter and leave has as many readings as events. This keeps those that say
/// something new: a reading gives way to the next if both are close to the one before, or equal to it.
void add_thinned(std::vector<Reading>& readings, Reading next) {
  constexpr Nanos finest_step = 100 * microsecond;
  constexpr Nanos longest_repeat = 100 * millisecond;
  if (readings.size() >= 2) {
    const Reading& kept = readings[readings.size() - 2];
    const bool repeats = next.raw == kept.raw && readings.back().raw == kept.raw;
    if (next.time - kept.time < (repeats ? longest_repeat : finest_step)) readings.pop_back();
  }
  readings.push_back(next);
}

/// Sorts one location's metric events into series.
class MetricCollector {
 public:
  MetricCollector(const Definitions& definitions, const ScanPlan& plan, const Location& location)
      : definitions_(definitions), plan_(plan), synchronous_(location.type != OTF2_LOCATION_TYPE_METRIC) {}

  void add(Nanos time, OTF2_MetricRef metric, std::span<const OTF2_Type> types,
           const OTF2_MetricValue* values) {
    if (metric != last_metric_ || last_slots_ == nullptr) {
      last_slots_ = &slots_of(metric);
      last_metric_ = metric;
    }
    for (const Slot& slot : *last_slots_) {
      if (slot.position >= types.size()) continue;
      auto& readings = series_[slot.series].readings;
      const Reading next{readings.empty() ? time : std::max(time, readings.back().time),
                         value_of(types[slot.position], values[slot.position])};
      if (slot.thinned) {
        add_thinned(readings, next);
      } else {
        readings.push_back(next);
      }
    }
  }

  std::vector<MetricSeries> take() { return std::move(series_); }

 private:
  struct Slot {
    std::size_t position = 0;
    std::size_t series = 0;
    bool thinned = false;
  };

  const std::vector<Slot>& slots_of(OTF2_MetricRef metric) {
    const auto [entry, is_new] = slots_.try_emplace(metric);
    const auto defined = is_new ? definitions_.metrics.find(metric) : definitions_.metrics.end();
    if (defined == definitions_.metrics.end()) return entry->second;
    for (std::size_t position = 0; const auto member : defined->second.members) {
      if (const auto wanted = plan_.members.find(member); wanted != plan_.members.end()) {
        entry->second.push_back({position, series_.size(), synchronous_ && wanted->second});
        series_.push_back({metric, member, {}});
      }
      ++position;
    }
    return entry->second;
  }

  const Definitions& definitions_;
  const ScanPlan& plan_;
  bool synchronous_;
  std::unordered_map<OTF2_MetricRef, std::vector<Slot>> slots_;
  OTF2_MetricRef last_metric_ = 0;
  const std::vector<Slot>* last_slots_ = nullptr;
  std::vector<MetricSeries> series_;
};

LocationScan scan_location(const Definitions& definitions, const ScanPlan& plan, const Location& location,
                           std::atomic<std::size_t>& cached_bytes) {
  MetricCollector metrics(definitions, plan, location);
  LocationReader reader(definitions, location, [&](auto... arguments) { metrics.add(arguments...); });
  LocationScan scan{.events = std::vector<PackedEvents>()};
  std::vector<char> occurs(definitions.regions.size());
  std::size_t own_bytes = 0;
  for (std::vector<LocalEvent> batch; reader.read(batch);) {
    for (const auto& event : batch) {
      if (event.type == EventType::begin || event.type == EventType::end) occurs[event.subject] = 1;
    }
    if (!scan.events) continue;
    const std::size_t bytes = scan.events->emplace_back(batch).size_bytes();
    own_bytes += bytes;
    if (cached_bytes.fetch_add(bytes) + bytes > plan.cache_bytes) {
      scan.events.reset();
      cached_bytes -= own_bytes;
    }
  }
  for (OTF2_RegionRef region = 0; region < occurs.size(); ++region) {
    if (occurs[region] != 0) scan.regions.push_back(region);
  }
  scan.series = metrics.take();
  scan.damaged = reader.damaged();
  return scan;
}

}  // namespace

std::vector<LocationScan> scan_locations(const Definitions& definitions, const ScanPlan& plan) {
  constexpr unsigned most_threads = 8;  // Login nodes are shared.
  const auto& locations = definitions.locations;
  std::vector<LocationScan> scans(locations.size());
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> cached_bytes = 0;
  const auto work = [&] {
    for (std::size_t index = next++; index < locations.size(); index = next++) {
      scans[index] = scan_location(definitions, plan, locations[index], cached_bytes);
    }
  };
  std::vector<std::future<void>> others;
  for (unsigned thread = 1; thread < std::min(std::thread::hardware_concurrency(), most_threads); ++thread) {
    others.push_back(std::async(std::launch::async | std::launch::deferred, work));
  }
  work();
  for (auto& other : others) other.get();
  return scans;
}

}  // namespace wattline::formats::otf2
