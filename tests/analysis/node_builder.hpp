#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "analysis/report/node_report.hpp"
#include "analysis/report/report_merger.hpp"

namespace wattline::test {

/// Builds a simulated node, with times in seconds.
struct NodeBuilder {
  Recording recording;
  std::vector<Event> events;
  Method method = Method::integrate;

  Meter& meter(const std::string& id, MeterKind kind = MeterKind::package, const std::string& parent = "") {
    if (kind == MeterKind::gpu || kind == MeterKind::apu)
      recording.inventory.devices.push_back({.id = id, .meter = id});
    return recording.inventory.meters.emplace_back(Meter{.id = id, .kind = kind, .parent = parent});
  }

  Channel& channel(const std::string& meter, Quantity quantity,
                   const std::vector<std::pair<double, double>>& readings) {
    Channel& added = recording.inventory.channels.emplace_back(
        Channel{.meter = meter, .name = std::string(name_of(quantity)), .quantity = quantity});
    for (const auto& [time, raw] : readings) added.readings.push_back({from_seconds(time), raw});
    return added;
  }

  Channel& sampled(const std::string& meter, Quantity quantity, const std::function<double(double)>& value,
                   double duration = 10, double interval = 0.01) {
    std::vector<std::pair<double, double>> readings;
    for (int poll = 0; poll <= std::lround(duration / interval); ++poll) {
      readings.emplace_back(poll * interval, value(poll * interval));
    }
    return channel(meter, quantity, readings);
  }

  /// A meter whose counter shows steady power for ten seconds.
  Meter& steady(const std::string& id, double watts, MeterKind kind = MeterKind::package,
                const std::string& parent = "") {
    sampled(id, Quantity::energy, [=](double time) { return watts * time; });
    return meter(id, kind, parent);
  }

  LaneIndex lane(const Lane& added = {}) {
    recording.timeline.lanes.push_back(added);
    return static_cast<LaneIndex>(recording.timeline.lanes.size() - 1);
  }

  /// Defines the name anew each time, as separate processes do.
  void mark(LaneIndex lane, EventType type, const std::string& name, double time) {
    const bool on_device = recording.timeline.lanes[lane].device.has_value();
    const ActivityKind kind = name.starts_with("MPI_")
                                  ? ActivityKind::mpi
                                  : (on_device ? ActivityKind::kernel : ActivityKind::region);
    events.push_back(
        {from_seconds(time), lane, static_cast<ActivityIndex>(recording.timeline.activities.size()), type});
    recording.timeline.activities.push_back({name, kind});
  }

  void span(LaneIndex lane, const std::string& name, double start, double end) {
    mark(lane, EventType::begin, name, start);
    mark(lane, EventType::end, name, end);
  }

  Report node_report(Interval window = all_time) {
    recording.timeline.events = events_in_memory(events);
    return report_node(recording, {window, method});
  }

  Report report(Interval window = all_time) {
    ReportMerger merger;
    merger.add(node_report(window));
    return std::move(merger).finish();
  }
};

template <typename Row>
Row row_named(const std::vector<Row>& rows, std::string Row::* key, const std::string& name) {
  const auto found = std::ranges::find(rows, name, key);
  if (found == rows.end()) throw std::out_of_range("the report has no row " + name);
  return *found;
}

inline RegionRow region(const Report& report, const std::string& name) {
  return row_named(report.regions, &RegionRow::name, name);
}

inline MeterRow meter(const Report& report, const std::string& id) {
  return row_named(report.meters, &MeterRow::id, id);
}

inline std::vector<std::string> codes(const Report& report) {
  std::vector<std::string> result(report.warnings.size());
  std::ranges::transform(report.warnings, result.begin(), &Warning::code);
  return result;
}

inline testing::Matcher<std::optional<double>> about(double value, double tolerance = 1e-6) {
  return testing::Optional(testing::DoubleNear(value, tolerance));
}

}  // namespace wattline::test
