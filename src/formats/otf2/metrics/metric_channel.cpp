#include "formats/otf2/metrics/metric_channel.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace wattline::formats::otf2 {
namespace {

bool is_running_total(const std::vector<Reading>& values) {
  return !values.empty() && std::ranges::is_sorted(values, {}, &Reading::raw) &&
         values.back().raw > values.front().raw && (values.size() < 3 || values.back().raw > values[1].raw);
}

bool is_reading(double value) {
  constexpr double largest = 1e30;
  return value >= 0 && value < largest;
}

/// Adds up values that each stand for an interval. One that is no reading stays as it is.
void accumulate(std::vector<Reading>& values, Quantity quantity, bool until_next) {
  double total = 0;
  Reading before = values.front();
  values.front().raw = 0;
  for (auto& value : std::span(values).subspan(1)) {
    const double amount = until_next ? before.raw : value.raw;
    const double seconds = to_seconds(value.time - before.time);
    before = value;
    if (is_reading(amount)) total += quantity == Quantity::power ? amount * seconds : amount;
    value.raw = is_reading(amount) ? total : amount;
  }
}

}  // namespace

Channel channel_from(const std::string& metric, const MetricMeaning& meaning, std::vector<Reading> values) {
  Channel channel{.name = "otf2:" + metric, .quantity = meaning.unit.quantity, .scale = meaning.unit.scale};
  const bool total = meaning.timing == Timing::total_or_since_last && is_running_total(values);
  if (meaning.timing != Timing::instant && !total && !values.empty()) {
    accumulate(values, channel.quantity, meaning.timing == Timing::until_next);
    channel.quantity = Quantity::energy;
  }
  channel.readings.reserve(values.size());
  for (const auto& value : values) {
    if (!is_reading(value.raw)) {
      channel.add_failure(value.time, "a value that is negative or not a number");
    } else if (!channel.readings.empty() && channel.readings.back().time == value.time) {
      channel.readings.back() = value;
    } else {
      channel.readings.push_back(value);
    }
  }
  return channel;
}

double rough_joules(const Channel& channel) {
  double sum = 0;
  for (std::size_t index = 1; index < channel.readings.size(); ++index) {
    const Reading& from = channel.readings[index - 1];
    const Reading& to = channel.readings[index];
    sum += channel.quantity == Quantity::energy ? std::max(to.raw - from.raw, 0.0)
                                                : to.raw * to_seconds(to.time - from.time);
  }
  return sum * channel.scale;
}

}  // namespace wattline::formats::otf2
