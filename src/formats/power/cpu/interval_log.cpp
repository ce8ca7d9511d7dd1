#include "formats/power/cpu/interval_log.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/formatted.hpp"
#include "formats/limits.hpp"
#include "formats/power/cpu/rapl_meters.hpp"

namespace wattline::formats {
namespace {

constexpr std::string_view no_value = "the tool gave no value";

double value_at(const IntervalLog::Series& series, std::size_t interval) {
  return interval < series.values.size() ? series.values[interval] : NAN;
}

void fill_counter(Channel& channel, const IntervalLog::Series& series, const std::vector<Nanos>& edges,
                  std::size_t first) {
  double total = 0;
  channel.readings.push_back({edges.front(), total});
  for (std::size_t edge = 1; edge < edges.size(); ++edge) {
    const double value = value_at(series, first + edge - 1);
    if (std::isnan(value)) {
      channel.add_failure(edges[edge], "the tool gave no value, so that interval's energy is missing");
    } else {
      channel.readings.push_back({edges[edge], total += value});
    }
  }
}

/// A level for each interval, and not a counter, so that a pause between two runs is a gap.
void fill_gauge(Channel& channel, const IntervalLog::Series& series, const std::vector<Nanos>& edges,
                std::size_t first) {
  std::vector<Nanos> lengths;
  for (std::size_t edge = 1; edge < edges.size(); ++edge) {
    lengths.push_back(edges[edge] - edges[edge - 1]);
    const double value = value_at(series, first + edge - 1);
    if (std::isnan(value)) {
      channel.add_failure(edges[edge], no_value);
      continue;
    }
    if (edge == 1 || lengths.back() > 1)
      channel.readings.push_back({edges[edge - 1] + (edge > 1 ? 1 : 0), value});
    channel.readings.push_back({edges[edge], value});
  }
  const auto middle = lengths.begin() + (std::ssize(lengths) - 1) / 2;
  std::ranges::nth_element(lengths, middle);
  channel.poll_interval = *middle;
}

}  // namespace

double IntervalLog::Series::sum() const {
  double total = 0;
  for (const double value : values) total += std::isnan(value) ? 0 : value;
  return total;
}

IntervalLog::Series& IntervalLog::series(MeterKind kind, const std::string& place, std::string_view name,
                                         Quantity quantity) {
  const auto [found, is_new] = places_.try_emplace({kind, place}, series_.size());
  if (is_new && series_.size() == limits::most_devices) {
    throw Error::in_file(file_, formatted("the log has more than {} meters", limits::most_devices),
                         "check the file");
  }
  if (is_new) series_.push_back({kind, place, std::string(name), quantity});
  return series_[found->second];
}

void IntervalLog::add(Series& series, std::size_t interval, double value) {
  // Every interval has every meter, so a log in which few have is no real one, and would fill the memory.
  constexpr std::size_t most_missing_values = 1'000'000;
  if (++values_ * 4 + most_missing_values < interval * series_.size()) {
    throw Error::in_file(file_, "its meters change from one interval to the next",
                         "give each run its own file");
  }
  if (series.values.size() <= interval) series.values.resize(interval + 1, NAN);
  double& sum = series.values[interval];
  if (value >= 0 && value < 1e30) sum = std::isnan(sum) ? value : sum + value;
}

Inventory IntervalLog::inventory(const std::vector<Nanos>& edges, std::size_t first,
                                 const ImportOptions& options) const {
  Inventory inventory;
  for (const Series& series : series_) {
    // Both tools print zeros for a domain that the CPU lacks.
    if (series.sum() == 0) continue;
    const Meter& meter = inventory.meters.emplace_back(rapl_meter(series.kind, series.place));
    Channel channel{.meter = meter.id,
                    .name = series.name,
                    .quantity = series.quantity,
                    .model = {.update_period = millisecond}};
    (series.quantity == Quantity::energy ? fill_counter : fill_gauge)(channel, series, edges, first);
    inventory.channels.push_back(std::move(channel));
  }
  if (inventory.meters.empty()) {
    throw Error::in_file(file_, "none of its energy was counted: the values are missing or zero",
                         "run the tool as root, on a CPU with RAPL and outside a virtual machine");
  }
  settle_rapl_meters(inventory, file_, options);
  return inventory;
}

}  // namespace wattline::formats
