#include "analysis/calibrate/calibrate.hpp"

#include <algorithm>
#include <set>

#include "analysis/calibrate/channel_calibration.hpp"
#include "analysis/ledger/first_pass.hpp"
#include "base/formatted.hpp"

namespace wattline {
namespace {

/// What ran on a meter and its parts. Null if nothing did, or if its parts ran different work, which no one
/// fit can follow. Parts and wholes are both calibrated, since which a report fits depends on the job.
const Occupancy* work_on(std::size_t meter, const NodeMeters& node, const FirstPass& pass) {
  std::set<const PoolActivity*> busy;
  for (const Source& source : pass.sources) {
    if (!pass.pools[source.pool].was_ever_busy) continue;
    for (const std::size_t leaf : source.leaves) {
      std::optional<std::size_t> above = node.leaves[leaf].meter;
      while (above && *above != meter) above = node.places[*above].part_of;
      if (above) busy.insert(&pass.pools[source.pool]);
    }
  }
  if (busy.size() != 1) return nullptr;
  const std::optional<Occupancy>& occupancy = (*busy.begin())->occupancy;
  return occupancy ? &*occupancy : nullptr;
}

CalibratedMeter calibrate_meter(const Recording& recording, const Channel& chosen, const Occupancy& occupancy,
                                Warnings& warnings) {
  const Interval span{recording.start.value_or(all_time.start), recording.end.value_or(all_time.end)};
  CalibratedMeter meter{.node = recording.provenance.node};
  const auto add = [&](const Channel& channel) {
    const ChannelEnergy energy =
        channel.quantity == Quantity::energy ? counter_energy(channel, {}) : gauge_energy(channel);
    meter.channels.push_back(
        calibrate_channel(recording.inventory, channel, energy.curve.within({span}), occupancy, warnings));
  };
  add(chosen);
  for (const Channel& channel : recording.inventory.channels) {
    const bool gives_joules = channel.quantity == Quantity::energy || channel.quantity == Quantity::power;
    if (channel.meter == chosen.meter && &channel != &chosen && gives_joules && channel.scale > 0)
      add(channel);
  }
  return meter;
}

/// A single high reading may be left over from an earlier program, so all of several must be high.
void note_other_work(const Recording& recording, const std::string& meter, Warnings& warnings) {
  constexpr double busy_fraction = 0.1;
  if (!recording.start) return;
  for (const Channel& channel : recording.inventory.channels) {
    if (channel.meter != meter || channel.quantity != Quantity::utilisation) continue;
    const auto end = std::ranges::lower_bound(channel.readings, *recording.start, {}, &Reading::time);
    if (end == channel.readings.begin() || *recording.start - channel.readings.front().time < second)
      continue;
    const double least =
        std::ranges::min_element(channel.readings.begin(), end, {}, &Reading::raw)->raw * channel.scale;
    if (least < busy_fraction) continue;
    warnings.push_back(
        {"device-busy", formatted("{} was {:.0f}% busy before the load began, and that other work "
                                  "blurs the calibration; repeat it on an idle device",
                                  meter, 100 * least)});
    return;
  }
}

}  // namespace

std::optional<double> CalibratedChannel::period_s() const {
  return period_basis == PeriodBasis::unknown ? std::nullopt : std::optional(found.update_period_s);
}

std::optional<SensorResponse> CalibratedChannel::response() const {
  if (verdict == CalibrationVerdict::undecided) return std::nullopt;
  SensorResponse shown = found.response;
  if (found.is_counter) shown.window_s = found.update_period_s;
  return shown;
}

bool CalibrationResult::has_response() const {
  return std::ranges::any_of(meters, [](const CalibratedMeter& meter) {
    return std::ranges::any_of(meter.channels,
                               [](const auto& channel) { return channel.response().has_value(); });
  });
}

Warnings CalibrationResult::all_warnings() const {
  Warnings all = input_warnings;
  all.insert(all.end(), warnings.begin(), warnings.end());
  return all;
}

std::string_view name_of(PeriodBasis basis) {
  if (basis == PeriodBasis::measured) return "measured";
  return basis == PeriodBasis::upper_bound ? "upper-bound" : "unknown";
}

std::string_view name_of(CalibrationVerdict verdict) {
  if (verdict == CalibrationVerdict::decided) return "decided";
  return verdict == CalibrationVerdict::rough ? "rough" : "undecided";
}

CalibrationResult calibrate_node(const Recording& recording) {
  const NodeMeters node = measure_node(recording, all_time);
  const FirstPass pass = run_first_pass(recording, node, {.method = Method::fit});
  CalibrationResult result{.input_warnings = recording.warnings};
  for (const Leaf& leaf : node.leaves) {
    const Meter& meter = recording.inventory.meters[leaf.meter];
    const Occupancy* occupancy = work_on(leaf.meter, node, pass);
    if (meter.origin != Origin::measured || occupancy == nullptr) continue;
    note_other_work(recording, meter.id, result.warnings);
    result.meters.push_back(
        calibrate_meter(recording, *node.energies[leaf.meter].channel, *occupancy, result.warnings));
  }
  return result;
}

}  // namespace wattline
