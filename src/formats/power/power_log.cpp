#include "formats/power/power_log.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/error.hpp"
#include "base/formatted.hpp"
#include "formats/limits.hpp"
#include "formats/power/clock_repair.hpp"
#include "formats/text/characters.hpp"

namespace wattline::formats {
namespace {

bool falls_too_often_for_a_counter(const std::vector<Reading>& readings) {
  std::size_t falls = 0;
  for (std::size_t row = 1; row < readings.size(); ++row)
    falls += readings[row].raw < readings[row - 1].raw ? 1 : 0;
  return falls > 2 && falls * 5 > readings.size();
}

/// The lower quartile of the times between changes of value, among the first rows.
std::optional<Nanos> refresh_period(const LoggedSeries& series, std::size_t column) {
  constexpr std::size_t most_rows = 100'000;
  const auto times = series.times().unpacked(most_rows);
  const auto values = series.values(column).unpacked(most_rows);
  std::vector<Nanos> periods;
  for (std::size_t row = 1, changed = 0; row < values.size(); ++row) {
    if (values[row] == values[row - 1]) continue;
    if (changed > 0) periods.push_back(times[row] - times[changed]);
    changed = row;
  }
  if (periods.empty()) return std::nullopt;
  const auto quartile = periods.begin() + std::ssize(periods) / 4;
  std::ranges::nth_element(periods, quartile);
  // Steady power changes more seldom than its sensor refreshes.
  return *quartile <= 2 * second ? std::optional(*quartile) : std::nullopt;
}

}  // namespace

PowerLog::PowerLog(std::string file, std::vector<ValueColumn> columns, ImportOptions options)
    : file_(std::move(file)), columns_(std::move(columns)), options_(std::move(options)) {}

std::size_t PowerLog::add_row(std::string_view device, Nanos time, std::size_t line) {
  last_device_ = place_of(device, line);
  devices_[last_device_].series.add_row(time, line);
  ++rows_;
  return last_device_;
}

std::size_t PowerLog::add_untimed_row(std::string_view device, std::size_t line) {
  has_times_ = false;
  // A row's place in the file stands in until `settle_times`.
  return add_row(device, static_cast<Nanos>(rows_) * millisecond, line);
}

std::size_t PowerLog::place_of(std::string_view device, std::size_t line) {
  // Devices take turns or come in blocks.
  const std::size_t following = last_device_ + 1 < devices_.size() ? last_device_ + 1 : 0;
  if (!devices_.empty() && devices_[following].label == device) return following;
  if (const auto known = places_.find(device); known != places_.end()) return known->second;
  // Spreadsheets write the GPU 1 as 1.0.
  if (const auto number = parse_double(device);
      number && *number >= 0 && *number < 1e6 && *number == std::floor(*number) && !parse_integer(device)) {
    const std::size_t place = place_of(std::to_string(std::llround(*number)), line);
    if (places_.size() < 2 * limits::most_devices) places_.emplace(device, place);
    return place;
  }
  if (devices_.size() == limits::most_devices) {
    throw Error::at_line(file_, line, formatted("the log has more than {} devices", limits::most_devices),
                         "check its device column");
  }
  places_.emplace(device, devices_.size());
  devices_.push_back({std::string(device), LoggedSeries(columns_.size())});
  return devices_.size() - 1;
}

void PowerLog::end_rows(const DateReader& dates) {
  if (devices_.empty())
    throw Error::in_file(file_, "has a header but no whole row", "check that the logger ran");
  dates.add_warnings(file_, warnings());
  if (const auto offset = dates.assumed_offset()) {
    recording_.provenance.properties[assumed_offset_property] = format_utc_offset(*offset);
    local_dates_ = true;
  }
}

void PowerLog::deal_rows(std::size_t count) {
  if (count == 1) return;
  if (count > std::min(rows_, limits::most_devices)) {
    throw Error::in_file(file_, formatted("it has too few rows for {} devices", count), "check --devices");
  }
  auto hands = devices_.front().series.dealt(count);
  devices_.clear();
  for (auto& series : hands) devices_.push_back({"", std::move(series)});
}

void PowerLog::settle_times(bool told_apart) {
  if (has_times_) {
    const ClockContext context{file_, told_apart || options_.interval || options_.log.devices, local_dates_,
                               options_.log.devices.has_value()};
    for (auto& device : devices_) {
      Warnings found;
      device.poll_interval = repair_clock(device.series, context, found);
      for (auto& warning : found) {  // Devices share a clock, so once is enough.
        if (std::ranges::count(warnings(), warning.code, &Warning::code) == 0)
          warnings().push_back(std::move(warning));
      }
    }
    if (devices_.front().series.times().unpacked(1).front() >= earliest_unix_time) recording_.unix_offset = 0;
    return;
  }
  recording_.timed = options_.interval.has_value();
  const Nanos step = options_.interval.value_or(millisecond);
  for (auto& device : devices_) {
    const auto rows = static_cast<Nanos>(device.series.rows());
    if (step <= 0 || rows > std::numeric_limits<Nanos>::max() / 2 / step) {
      throw Error::in_file(file_, "--interval is out of range", "give the time between rows, such as 1s");
    }
    PackedTimes times;
    for (Nanos row = 0; row < rows; ++row) times.push_back(row * step);
    device.series.replace_times(std::move(times));
  }
}

std::optional<Nanos> PowerLog::prepare_merging(const LoggedDevice& device, std::size_t column,
                                               Channel& channel) const {
  constexpr std::size_t most_kept_readings = 1'000'000;
  if (!options_.log.totals_only || rows_ * columns_.size() <= most_kept_readings) return std::nullopt;
  // The analysis can no longer see either of these in the readings.
  const Nanos poll = device.poll_interval ? *device.poll_interval : device.series.usual_step();
  channel.poll_interval = poll;
  channel.model.update_period = refresh_period(device.series, column);
  // The longest interval that is no gap.
  return std::max(second, 10 * std::min(poll, 1'000'000 * second));
}

void PowerLog::add_channel(LoggedDevice& device, std::size_t column, const std::string& meter,
                           std::string name, SensorModel model) {
  const bool counter = columns_[column].is_counter();
  if (!counter && !recording_.timed) return;
  Channel channel{.meter = meter,
                  .name = std::move(name),
                  .quantity = counter ? Quantity::energy : Quantity::power,
                  .model = model,
                  .poll_interval = device.poll_interval};
  const auto merged_span = counter ? std::nullopt : prepare_merging(device, column, channel);
  device.series.move_into(channel, column, merged_span);
  if (counter && falls_too_often_for_a_counter(channel.readings)) {
    throw Error::in_file(
        file_,
        formatted("{} keeps falling, so it is not one cumulative counter", excerpt(columns_[column].name)),
        "give the running total, and a device column if there are several counters");
  }
  inventory().channels.push_back(std::move(channel));
}

void PowerLog::add_gpu(LoggedDevice& device, Device gpu, std::string_view tool, MeterKind kind) {
  if (inventory().find_meter(gpu.meter) != nullptr) {
    throw Error::in_file(file_, formatted("{} is a second name for {}", excerpt(device.label), gpu.meter),
                         "give each GPU one name");
  }
  inventory().meters.push_back(
      {.id = gpu.meter, .kind = kind, .description = gpu.name.empty() ? "GPU board" : gpu.name});
  std::vector<std::size_t> read;
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    if (device.series.readings(column) > 0) read.push_back(column);
  }
  // One channel must be there to tell why there are no readings.
  if (read.empty()) read.push_back(0);
  for (const std::size_t column : read) {
    add_channel(device, column, gpu.meter, formatted("{}:{}", tool, columns_[column].name),
                columns_[column].model);
  }
  inventory().devices.push_back(std::move(gpu));
}

void PowerLog::refuse_without_joules(std::string_view how_to_log) const {
  const auto& channels = recording_.inventory.channels;
  if (std::ranges::any_of(channels, [](const Channel& channel) { return channel.readings.size() >= 2; }))
    return;
  if (std::ranges::all_of(devices_, [](const auto& device) { return device.series.rows() < 2; })) {
    throw Error::in_file(file_, "is one snapshot, with a single row per device and no duration",
                         formatted("log over time: {}", how_to_log));
  }
  if (channels.empty()) {
    throw Error::in_file(
        file_, "has power but no times",
        formatted("give the time between a device's rows with --interval, such as --interval 1s, or {}",
                  how_to_log));
  }
  const auto& failures = channels.front().failures;
  throw Error::in_file(
      file_,
      "has no two readings of power or energy" +
          (failures.empty() ? "" : ": in place of a number it has " + failures.front().reason),
      "check that the device reports power, and the units in the cells");
}

void PowerLog::warn_of_implausible_power() {
  constexpr double most_gpu_watts = 5000;
  for (const Channel& channel : inventory().channels) {
    if (channel.quantity != Quantity::power || channel.readings.empty()) continue;
    const double peak = std::ranges::max(channel.readings, {}, &Reading::raw).raw;
    if (peak <= most_gpu_watts || inventory().find_meter(channel.meter)->kind != MeterKind::gpu) continue;
    warnings().push_back(
        {"implausible-power", formatted("{}: {} reads up to {:.6g} W, which no GPU draws; if its numbers are "
                                        "milliwatts, give --column-unit mW",
                                        file_, channel.meter, peak)});
    return;
  }
}

Recording PowerLog::finish(std::string_view how_to_log) {
  refuse_without_joules(how_to_log);
  warn_of_implausible_power();
  return std::move(recording_);
}

Device numbered_gpu(const std::string& label, std::string vendor) {
  Device gpu{.meter = label.empty() ? "gpu0" : label, .vendor = std::move(vendor)};
  const auto index = parse_integer(std::string_view(std::ranges::find_if(label, is_digit), label.end()));
  if (index && *index < 1 << 16) {
    gpu.index = static_cast<int>(*index);
    gpu.meter = formatted("gpu{}", *index);
    gpu.aliases = {label};
  }
  gpu.id = gpu.meter;
  return gpu;
}

}  // namespace wattline::formats
