#include "analysis/energy/cadence.hpp"

#include <algorithm>
#include <set>
#include <vector>

namespace wattline {
namespace {

/// Eleven days. No sensor is that slow, and callers may multiply a period without overflow.
constexpr Nanos longest_period = 1'000'000 * second;

Nanos quantile(std::vector<Nanos>& values, double fraction) {
  const auto at =
      values.begin() + static_cast<std::ptrdiff_t>(fraction * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

std::optional<Nanos> stated_period(const Channel& channel) {
  if (!channel.model.update_period) return std::nullopt;
  return std::clamp<Nanos>(*channel.model.update_period, 0, longest_period);
}

std::vector<Nanos> times_between_changes(const std::vector<Reading>& readings) {
  std::vector<Nanos> intervals;
  std::optional<Nanos> last_change;
  for (std::size_t i = 1; i < readings.size(); ++i) {
    if (readings[i].raw == readings[i - 1].raw) continue;
    if (last_change) intervals.push_back(readings[i].time - *last_change);
    last_change = readings[i].time;
  }
  return intervals;
}

/// A gauge that moves between a few levels shows the rhythm of the load, not of the sensor.
bool takes_many_values(const std::vector<Reading>& readings) {
  constexpr std::size_t many = 8;
  std::set<double> values;
  for (const Reading& reading : readings) {
    values.insert(reading.raw);
    if (values.size() >= many) return true;
  }
  return false;
}

}  // namespace

std::optional<Nanos> poll_interval(const Channel& channel) {
  if (channel.poll_interval) return std::clamp<Nanos>(*channel.poll_interval, 0, longest_period);
  if (channel.readings.size() < 2) return std::nullopt;
  std::vector<Nanos> intervals(channel.readings.size() - 1);
  for (std::size_t i = 0; i < intervals.size(); ++i) {
    intervals[i] = channel.readings[i + 1].time - channel.readings[i].time;
  }
  return std::min(quantile(intervals, 0.5), longest_period);
}

Nanos gap_threshold(const Channel& channel) {
  return std::max(second, 10 * poll_interval(channel).value_or(0));
}

std::optional<Nanos> observed_update_period(const Channel& channel) {
  std::vector<Nanos> intervals = times_between_changes(channel.readings);
  const bool is_counter = channel.quantity == Quantity::energy;
  if (intervals.size() < 2 || (!is_counter && !takes_many_values(channel.readings))) return std::nullopt;

  // A gauge may repeat its value over several refreshes, so its short intervals are the telling ones.
  // Polling moves each by up to one poll, which their mean undoes.
  const Nanos typical = quantile(intervals, is_counter ? 0.5 : 0.25);
  const Nanos poll = poll_interval(channel).value_or(0);
  const auto long_ones =
      std::ranges::count_if(intervals, [&](Nanos interval) { return interval > 2 * poll + poll / 2; });
  const bool repeats_values =
      !is_counter && typical <= poll + poll / 2 && long_ones * 20 > std::ssize(intervals);
  const Nanos reach = repeats_values ? typical / 2 : std::max(typical / 2, poll + poll / 4);
  double sum = 0;
  double count = 0;
  for (const Nanos interval : intervals) {
    if (interval - typical > reach || typical - interval > reach) continue;
    sum += static_cast<double>(interval);
    ++count;
  }
  const auto period = static_cast<Nanos>(std::min(sum / count, static_cast<double>(longest_period)));

  // Steady or coarsely rounded power changes more seldom than its sensor refreshes.
  const Nanos expected = stated_period(channel).value_or(second);
  if (!is_counter && period > 2 * std::max(expected, poll)) return std::nullopt;
  return period;
}

std::optional<Nanos> effective_update_period(const Channel& channel) {
  if (const auto observed = observed_update_period(channel)) return observed;
  return std::max(stated_period(channel), poll_interval(channel));
}

}  // namespace wattline
