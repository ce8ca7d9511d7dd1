#include "analysis/job/shared_meters.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/energy/node_meters.hpp"
#include "analysis/job/meter_names.hpp"
#include "base/formatted.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"

namespace wattline {
namespace {

using Used = StepMeters::Used;

/// A stretch of Unix time in which no step begins or ceases to read a meter.
class Slice {
 public:
  struct Reader {
    const Used* meter = nullptr;
    double joules = 0;
    double weight = 0;  ///< Its share of what the meter's parts leave.
  };
  using Readers = std::map<std::size_t, Reader>;  ///< By step.

  Slice(const std::vector<StepMeters>& steps, const std::set<std::size_t>& active, Interval when)
      : steps_(steps), when_(when) {
    for (const std::size_t step : active) {
      for (const auto& [identity, meter] : steps[step].meters) {
        if (intersection(meter.curve.covered(), {on_axis_of(step)}).empty()) continue;
        (meter.in_total ? counted_ : apart_)[identity][step] = {&meter,
                                                                meter.curve.energy_in(on_axis_of(step))};
        if (!meter.part_of.empty()) parts_[meter.part_of].insert(identity);
      }
    }
    for (auto* meters : {&counted_, &apart_}) {
      for (auto& [identity, readers] : *meters) weigh(readers);
    }
  }

  void add_shares_to(std::vector<StepShares>& result) const {
    for (const auto* meters : {&counted_, &apart_}) {
      for (const auto& [identity, readers] : *meters) {
        for (const auto& [step, reader] : readers) add_share(identity, step, reader, result[step]);
      }
    }
  }

 private:
  Interval on_axis_of(std::size_t step) const {
    return {when_.start - steps_[step].unix_offset, when_.end - steps_[step].unix_offset};
  }

  void weigh(Readers& readers) const {
    std::set<std::string_view> scripts;
    for (const auto& [step, reader] : readers) {
      if (!steps_[step].started_by.empty()) scripts.insert(steps_[step].started_by);
    }
    const bool by_kernels =
        std::ranges::any_of(readers, [](const auto& entry) { return entry.second.meter->ran_kernels; });
    double takers = 0;
    for (auto& [step, reader] : readers) {
      const bool takes = by_kernels ? reader.meter->ran_kernels : !scripts.contains(steps_[step].step);
      takers += reader.weight = takes ? 1 : 0;
    }
    for (auto& [step, reader] : readers) reader.weight /= std::max(takers, 1.0);
  }

  /// The joules of a meter, with its parts, that belong to other steps.
  double ceded(const std::string& identity, std::size_t step, std::size_t depth = 0) const {
    const Readers& readers = counted_.at(identity);
    const auto own = readers.find(step);
    if (own == readers.end()) return joules_of(identity, step);
    const Reader& reader = own->second;
    double rest = reader.joules;
    double joules = 0;
    // Steps that disagree on what holds what could make a circle.
    if (const auto parts = parts_.find(identity); parts != parts_.end() && depth < parts_.size()) {
      for (const std::string& part : parts->second) {
        rest -= joules_of(part, step);
        joules += ceded(part, step, depth + 1);
      }
    }
    // A script's CPU time includes that of the ranks below it.
    if (reader.meter->base_w && reader.weight > 0) rest = *reader.meter->base_w * to_seconds(when_.length());
    return joules + (1 - reader.weight) * rest;
  }

  double joules_of(const std::string& identity, std::size_t step) const {
    const Readers& readers = counted_.at(identity);
    return (readers.contains(step) ? readers.at(step) : readers.begin()->second).joules;
  }

  void add_share(const std::string& identity, std::size_t step, const Reader& reader,
                 StepShares& result) const {
    const Used& meter = *reader.meter;
    const double fraction =
        meter.in_total && reader.joules > 0 ? 1 - ceded(identity, step) / reader.joules : reader.weight;
    if (fraction == 1) return;
    result.left_to_launches = result.left_to_launches || (meter.in_total && reader.weight == 0);
    result.ceded_s[meter.id] += (1 - reader.weight) * to_seconds(when_.length());
    const bool is_divided = meter.in_total && !meter.base_w && reader.weight > 0 && reader.weight < 1;
    if (is_divided && std::ranges::count(result.divided, meter.id) == 0) result.divided.push_back(meter.id);
    std::vector<Share>& shares = result.shares[meter.id];
    const Interval when = on_axis_of(step);
    if (!shares.empty() && shares.back().when.end == when.start &&
        std::abs(shares.back().fraction - fraction) < 1e-12) {
      shares.back().when.end = when.end;
    } else {
      shares.push_back({when, fraction});
    }
  }

  const std::vector<StepMeters>& steps_;
  Interval when_;
  std::map<std::string, Readers> counted_;
  std::map<std::string, Readers> apart_;
  std::map<std::string, std::set<std::string>> parts_;
};

/// A GPU's own parts go with it. An APU is left to all, since it has their CPUs too.
bool ran_kernels_on(const Recording& recording, const Meter& meter) {
  return std::ranges::any_of(recording.inventory.devices, [&](const Device& device) {
    const bool is_its = device.meter == (meter.kind == MeterKind::gpu_memory ? meter.parent : meter.id);
    return is_its && meter.kind != MeterKind::apu &&
           std::ranges::count(recording.timeline.lanes, device.id, &Lane::device) > 0;
  });
}

/// A script has no share of a meter while its launches run, so what it had open then has not been measured.
void doubt_rows_of_a_script(const Report& alone, Report& part) {
  std::map<std::pair<std::string_view, ActivityKind>, double> joules_alone;
  for (const RegionRow& row : alone.regions) joules_alone[{row.name, row.kind}] = row.energy_j.value_or(0);
  std::vector<std::string> names;
  for (RegionRow& row : part.regions) {
    if (row.energy_j.value_or(0) >= 0.95 * joules_alone[{row.name, row.kind}]) continue;
    row.unseen_time_s = row.time_s;
    names.push_back(quoted_name(row.name));
  }
  if (names.empty()) return;
  part.warnings.push_back(
      {"regions-around-steps",
       formatted("these lack the energy of the time in which their script's launches ran, which "
                 "is in those steps: {}",
                 first_few(names))});
}

}  // namespace

std::vector<std::vector<std::size_t>> overlapping_parts(std::span<const Report> parts) {
  std::vector<std::size_t> order;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    if (!parts[index].covered.empty() && parts[index].nodes.front().unix_start) order.push_back(index);
  }
  std::ranges::sort(order, {}, [&](std::size_t index) { return parts[index].covered.front().start; });
  std::vector<std::vector<std::size_t>> sets;
  Nanos end = all_time.start;
  for (const std::size_t index : order) {
    if (sets.empty() || parts[index].covered.front().start >= end) sets.emplace_back();
    sets.back().push_back(index);
    end = std::max(end, parts[index].covered.back().end);
  }
  std::erase_if(sets, [](const auto& set) { return set.size() < 2; });
  return sets;
}

StepMeters meters_of_step(const Recording& recording, Interval window, const Report& part) {
  StepMeters step{recording.provenance.step, property_of(recording.provenance.properties, "started_by"),
                  recording.unix_offset.value_or(0)};
  NodeMeters node = measure_node(recording, window);
  const std::vector<Meter>& meters = recording.inventory.meters;
  for (std::size_t index = 0; index < meters.size(); ++index) {
    const MeterPlace& place = node.places[index];
    Used& used = step.meters[identity_of(meters[index].id, part)];
    used = {.id = meters[index].id,
            .part_of = place.part_of ? identity_of(meters[*place.part_of].id, part) : "",
            .in_total = place.in_total(),
            .ran_kernels = ran_kernels_on(recording, meters[index]),
            .curve = std::move(node.energies[index].energy.curve)};
    if (meters[index].origin == Origin::modelled)
      used.base_w = parse_double(property_of(meters[index].properties, "base_power_w")).value_or(0);
  }
  return step;
}

std::vector<StepShares> divide_meters(const std::vector<StepMeters>& steps) {
  // At each edge, how many more of each step's meters are read.
  std::map<Nanos, std::map<std::size_t, int>> edges;
  for (std::size_t step = 0; step < steps.size(); ++step) {
    for (const auto& [identity, meter] : steps[step].meters) {
      for (const Interval& span : meter.curve.covered()) {
        ++edges[span.start + steps[step].unix_offset][step];
        --edges[span.end + steps[step].unix_offset][step];
      }
    }
  }
  std::vector<StepShares> result(steps.size());
  std::vector<int> meters_read(steps.size());
  std::set<std::size_t> active;
  Nanos last = 0;
  for (const auto& [time, changes] : edges) {
    if (active.size() > 1) Slice(steps, active, {last, time}).add_shares_to(result);
    for (const auto& [step, change] : changes) {
      active.insert(step);
      meters_read[step] += change;
      if (meters_read[step] == 0) active.erase(step);
    }
    last = time;
  }
  return result;
}

void note_shares(const StepShares& shares, const Report& alone, Report& part) {
  if (shares.left_to_launches) doubt_rows_of_a_script(alone, part);
  for (MeterRow& meter : part.meters) {
    const auto ceded = shares.ceded_s.find(meter.kind == MeterKind::rest ? meter.parent : meter.id);
    if (ceded == shares.ceded_s.end()) continue;
    if (meter.covered_s) *meter.covered_s -= ceded->second;
    // These came from a share of the readings, or from all of them once more.
    meter.idle_w = meter.counter_j = meter.gauge_j = std::nullopt;
    if (!meter.left_out_because.empty()) continue;
    part.above_idle_j.reset();
    for (RegionRow& region : part.regions) region.above_idle_j.reset();
  }
  if (shares.divided.empty()) return;
  part.warnings.push_back(
      {"shared-meter",
       formatted("steps that ran at the same time have equal shares of {}, so the total counts "
                 "it once, but a step's own figures may be off",
                 first_few(shares.divided))});
}

}  // namespace wattline
