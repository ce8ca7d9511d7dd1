#include "formats/power/power_log.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/formatted.hpp"
#include "formats/power/clock_repair.hpp"
#include "formats/table/time_reader.hpp"
#include "formats/text/characters.hpp"

namespace wattline::formats {
namespace {

constexpr std::size_t most_devices = 10'000;

bool is_counter(const ValueColumn& column) {
  return column.unit && column.unit->quantity == Quantity::energy;
}

bool falls_too_often_for_a_counter(const std::vector<Reading>& readings) {
  std::size_t falls = 0;
  for (std::size_t row = 1; row < readings.size(); ++row)
    falls += readings[row].raw < readings[row - 1].raw ? 1 : 0;
  return falls > 2 && falls * 5 > readings.size();
}

}  // namespace

std::optional<std::size_t> find_time_column(const Header& header) {
  return header.find({"time", "timestamp", "time_stamp", "datetime", "date_time", "elapsed", "elapsed_time",
                      "unix_time", "seconds", "t", "date"});
}

PowerLog::PowerLog(TableReader& table, LogColumns columns, const ImportOptions& options,
                   const RowObserver& observe)
    : table_(table), columns_(std::move(columns)), options_(options) {
  read_rows(observe);
  table_.finish(recording_.warnings);
  recording_.complete = !table_.cut();
  if (devices_.empty()) {
    throw Error::in_file(table_.file(), "has a header but no whole row", "check that the logger ran");
  }
}

void PowerLog::read_rows(const RowObserver& observe) {
  TimeReader times(table_, options_.utc_offset, std::nullopt);
  const auto host = table_.header().find({"node", "host", "hostname"});
  const std::size_t width = table_.header().columns.size();
  while (table_.next()) {
    if (table_.width() != width) {
      table_.skip_row(formatted("the row has {} cells where {} are expected", table_.width(), width),
                      "check its separators, and quote cells that contain one");
      continue;
    }
    // Without times, a row's place in the file stands in until `settle_times`.
    const auto time = columns_.time ? times.read(*columns_.time) : static_cast<Nanos>(table_.line());
    if (!time) {
      table_.skip_row(formatted("{} is not a time", excerpt(table_.cell(*columns_.time))), time_forms);
      continue;
    }
    if (columns_.device && is_placeholder(table_.cell(*columns_.device))) {
      table_.skip_row("the row names no device", "fill in the device column");
      continue;
    }
    if (host) check_single_host(*host);
    const std::size_t device = device_of_row();
    auto& series = devices_[device].series;
    series.add_row(*time, table_.line());
    for (std::size_t column = 0; column < columns_.values.size(); ++column) read_value(column, series);
    if (observe) observe(device);
  }
  times.finish(recording_.warnings);
  if (const auto offset = times.dates().assumed_offset()) {
    recording_.provenance.properties[assumed_offset_property] = format_utc_offset(*offset);
  }
}

void PowerLog::check_single_host(std::size_t column) {
  auto& node = recording_.provenance.node;
  if (devices_.empty()) node = table_.cell(column);
  if (node != table_.cell(column)) {
    throw table_.error(
        formatted("the log mixes the nodes {} and {}", excerpt(node), excerpt(table_.cell(column))),
        "give each node its own file");
  }
}

std::size_t PowerLog::device_of_row() {
  const auto label = columns_.device ? table_.cell(*columns_.device) : std::string_view();
  // Devices take turns or come in blocks, so the search starts where the last one ended.
  for (std::size_t tried = 0; tried < devices_.size(); ++tried) {
    if (devices_[last_device_].label == label) return last_device_;
    if (++last_device_ == devices_.size()) last_device_ = 0;
  }
  if (devices_.size() == most_devices) {
    throw table_.error(formatted("the log has more than {} devices", most_devices),
                       "check its device column");
  }
  devices_.push_back({std::string(label), LoggedSeries(columns_.values.size())});
  return last_device_ = devices_.size() - 1;
}

void PowerLog::read_value(std::size_t column, LoggedSeries& series) {
  auto& [position, column_unit] = columns_.values[column];
  const auto number = table_.number(position);
  auto value = number ? parse_double(number->digits) : std::nullopt;
  if (value && !number->unit.empty()) {
    if (number->unit != last_unit_name_) {
      last_unit_name_ = number->unit;
      last_unit_ = unit_named(number->unit);
    }
    if (!column_unit) column_unit = last_unit_;
    const bool fits = last_unit_ && last_unit_->quantity == column_unit->quantity;
    value = fits ? std::optional(*value * last_unit_->scale) : std::nullopt;
  } else if (value && column_unit) {
    *value *= column_unit->scale;
  } else if (value) {
    const auto& name = table_.header().columns[position].name;
    throw table_.error(formatted("the column {} has no unit", excerpt(name)),
                       formatted("rename it to power_w or energy_j, or give --column {} to take it as watts",
                                 shell_quoted(name)));
  }
  constexpr double largest = 1e30;  // Keeps every sum finite.
  if (value && *value >= 0 && *value < largest) return series.add_value(column, *value);
  if (!columns_.time) table_.refuse_new_header();
  const auto cell = table_.cell(position);
  series.add_failure(column, cell.empty() ? "an empty cell" : "the cell " + excerpt(cell));
}

void PowerLog::settle_times(bool told_apart) {
  if (columns_.time) {
    for (auto& device : devices_) {
      Warnings found;
      device.poll_interval =
          repair_clock(device.series, {table_.file(), told_apart || options_.interval}, found);
      for (auto& warning : found) {  // Devices share a clock, so once is enough.
        if (std::ranges::count(warnings(), warning.code, &Warning::code) == 0)
          warnings().push_back(std::move(warning));
      }
    }
    if (devices_.front().series.times().front() >= earliest_unix_time) recording_.unix_offset = 0;
    return;
  }
  recording_.timed = options_.interval.has_value();
  const Nanos step = options_.interval.value_or(millisecond);
  for (auto& device : devices_) {
    auto& times = device.series.times();
    if (step <= 0 || std::ssize(times) > std::numeric_limits<Nanos>::max() / 2 / step) {
      throw Error::in_file(table_.file(), "--interval is out of range",
                           "give the time between rows, such as 1s");
    }
    for (Nanos row = 0; auto& time : times) time = row++ * step;
  }
}

void PowerLog::add_channel(LoggedDevice& device, std::size_t column, const std::string& meter,
                           std::string name, SensorModel model) {
  const bool counter = is_counter(columns_.values[column]);
  if (!counter && !recording_.timed) return;
  Channel channel{.meter = meter,
                  .name = std::move(name),
                  .quantity = counter ? Quantity::energy : Quantity::power,
                  .model = model,
                  .poll_interval = device.poll_interval};
  device.series.move_into(channel, column);
  if (counter && falls_too_often_for_a_counter(channel.readings)) {
    const auto& header_name = table_.header().columns[columns_.values[column].position].name;
    throw Error::in_file(
        table_.file(),
        formatted("{} keeps falling, so it is not one cumulative counter", excerpt(header_name)),
        "give the running total, and a device column if there are several counters");
  }
  inventory().channels.push_back(std::move(channel));
}

void PowerLog::refuse_without_joules() const {
  const auto& channels = recording_.inventory.channels;
  if (std::ranges::any_of(channels, [](const Channel& channel) { return channel.readings.size() >= 2; }))
    return;
  const bool snapshot =
      std::ranges::all_of(devices_, [](const auto& device) { return device.series.rows() < 2; });
  if (snapshot) {
    throw Error::in_file(table_.file(), "is one snapshot, with a single row per device and no duration",
                         "log over time, as with nvidia-smi --loop-ms=100");
  }
  if (channels.empty()) {
    throw Error::in_file(table_.file(), "has power but no times",
                         "give the time between rows with --interval, such as --interval 1s");
  }
  const auto& failures = channels.front().failures;
  throw Error::in_file(
      table_.file(),
      "has no two readings of power or energy" +
          (failures.empty() ? "" : ": in place of a number it has " + failures.front().reason),
      "check that the device reports power, and the units in the cells");
}

Recording PowerLog::finish() {
  refuse_without_joules();
  return std::move(recording_);
}

}  // namespace wattline::formats
