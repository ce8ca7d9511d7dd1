#include "analysis/sensor_survey.hpp"

#include <algorithm>

#include "analysis/energy/cadence.hpp"
#include "analysis/energy/node_meters.hpp"
#include "base/formatted.hpp"

namespace wattline {
namespace {

std::optional<double> in_seconds(std::optional<Nanos> time) {
  return time ? std::optional(to_seconds(*time)) : std::nullopt;
}

std::optional<Nanos> median(std::vector<Nanos> times) {
  if (times.empty()) return std::nullopt;
  const auto middle = times.begin() + std::ssize(times) / 2;
  std::nth_element(times.begin(), middle, times.end());
  return *middle;
}

std::optional<double> mean_power_w(const Channel& channel) {
  if (channel.quantity != Quantity::energy && channel.quantity != Quantity::power) return std::nullopt;
  const bool is_counter = channel.quantity == Quantity::energy;
  EnergyCurve curve = (is_counter ? counter_energy(channel, {}) : gauge_energy(channel)).curve;
  // A counter's first and last stretches are parts of a refresh period, which would skew so short a mean.
  const std::vector<Knot>& knots = curve.knots();
  if (is_counter && knots.size() > 3) curve = curve.within({{knots[1].time, knots[knots.size() - 2].time}});
  const Nanos covered = total_length(curve.covered());
  return covered > 0 ? std::optional(curve.total() / to_seconds(covered)) : std::nullopt;
}

SurveyedChannel survey_channel(const Channel& channel, const std::vector<Nanos>& read_costs) {
  SurveyedChannel surveyed{.name = channel.name,
                           .quantity = channel.quantity,
                           .readings = channel.readings.size(),
                           .window_s = in_seconds(channel.model.window),
                           .read_cost_s = in_seconds(median(read_costs))};
  for (const ReadFailure& failure : channel.failures) {
    surveyed.failed_reads += failure.count;
    surveyed.failure = failure.reason;
  }
  if (channel.readings.empty()) return surveyed;
  surveyed.latest = channel.readings.back().raw * channel.scale;
  surveyed.mean_power_w = mean_power_w(channel);
  surveyed.update_period_s = in_seconds(effective_update_period(channel));
  surveyed.period_was_observed = observed_update_period(channel).has_value();
  return surveyed;
}

void add_warnings(const SurveyedMeter& surveyed, const MeterEnergy& energy, Warnings& warnings) {
  warnings.insert(warnings.end(), energy.warnings.begin(), energy.warnings.end());
  for (const SurveyedChannel& channel : surveyed.channels) {
    if (channel.failed_reads == 0) continue;
    warnings.push_back(
        {"read-failed",
         formatted("{}: {} of {} reads of {} failed: {}", surveyed.meter.id, channel.failed_reads,
                   channel.failed_reads + channel.readings, channel.name, channel.failure)});
  }
}

}  // namespace

SensorSurvey survey_sensors(const Recording& recording, const std::vector<std::vector<Nanos>>& read_costs) {
  const Inventory& inventory = recording.inventory;
  const NodeMeters measured = measure_node(recording, all_time);
  SensorSurvey survey{
      .node = recording.provenance.node, .devices = inventory.devices, .absent = inventory.absent};
  for (const std::size_t index : tree_order(measured.places)) {
    const MeterPlace& place = measured.places[index];
    SurveyedMeter surveyed{inventory.meters[index], 0, place.counted, place.left_out_because};
    for (auto above = place.parent; above; above = measured.places[*above].parent) ++surveyed.depth;
    for (std::size_t at = 0; at < inventory.channels.size(); ++at) {
      const Channel& channel = inventory.channels[at];
      if (channel.meter != surveyed.meter.id) continue;
      surveyed.channels.push_back(survey_channel(channel, read_costs.at(at)));
      if (&channel == measured.energies[index].channel) surveyed.source = surveyed.channels.back();
    }
    if (surveyed.counted && surveyed.source.mean_power_w) {
      survey.power_w = survey.power_w.value_or(0) + *surveyed.source.mean_power_w;
      survey.origin = surveyed.meter.origin;
    }
    add_warnings(surveyed, measured.energies[index], survey.warnings);
    survey.meters.push_back(std::move(surveyed));
  }
  return survey;
}

}  // namespace wattline
