#include "formats/power/nvidia/nvidia_smi.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/formatted.hpp"
#include "formats/power/log_rows.hpp"
#include "formats/power/log_table.hpp"
#include "formats/power/nvidia/gpu_rounds.hpp"
#include "formats/power/nvidia/headless.hpp"
#include "formats/power/nvidia/nvidia_fields.hpp"
#include "formats/text/characters.hpp"

namespace wattline::formats {
namespace {

using Averaging = PowerField::Averaging;

/// Published measurements put the instant field's window between 10 and 100 ms; this is that of A100 and
/// H100.
constexpr Nanos instant_window = 25 * millisecond;

std::vector<ValueColumn> choose_values(const TableReader& table, const ImportOptions& options) {
  const auto& columns = table.header().columns;
  std::vector<ValueColumn> values;
  Header candidates;
  for (std::size_t position = 0; position < columns.size(); ++position) {
    const Column& column = columns[position];
    // nvidia-smi repeats a column that was asked for twice.
    if (!power_field(column) || candidates.find({column.key})) continue;
    candidates.columns.push_back(column);
    if (options.column && !column.answers_to(*options.column)) continue;
    values.push_back(
        {position, column.name, stated_unit(column, options, table.file(), table.line()).value_or(watts)});
  }
  if (values.empty()) {
    throw table.error("there is no power column " + excerpt(options.column.value_or("")),
                      "choose one with --column: " + candidates.names());
  }
  return values;
}

/// Without a GPU column, logs that were pasted side by side would pass for a field that was asked for twice.
void refuse_logs_side_by_side(const TableReader& table, const ValueColumn& power) {
  const auto& columns = table.header().columns;
  for (std::size_t other = power.position + 1; other < columns.size(); ++other) {
    const auto& sample = table.layout().sample;
    const auto differs = [&](const auto& row) {
      return other < row.size() && row[other] != row[power.position];
    };
    if (columns[other].key != columns[power.position].key ||
        std::ranges::count_if(sample, differs) * 2 <= std::ssize(sample))
      continue;
    throw table.error(
        formatted("{} comes twice with different values, as if GPUs stand side by side", excerpt(power.name)),
        "add index to each GPU's columns, or give each GPU its own file");
  }
}

/// The share of the first rows in which two columns agree.
double agreement(const PackedValues& left, const PackedValues& right) {
  constexpr std::size_t most_rows = 100'000;
  const auto one = left.unpacked(most_rows);
  const auto other = right.unpacked(most_rows);
  std::size_t same = 0;
  for (std::size_t row = 0; row < one.size(); ++row) same += one[row] == other[row] ? 1 : 0;
  return static_cast<double>(same) / static_cast<double>(one.size());
}

/// Whether plain `power.draw` is the one-second mean. The fields beside it know best, since drivers differ.
bool plain_is_average(const LoggedSeries& series, const std::vector<PowerField>& fields, std::size_t plain,
                      const Device& gpu) {
  std::optional<double> like_instant;
  std::optional<double> like_average;
  for (std::size_t column = 0; column < fields.size(); ++column) {
    if (column == plain || fields[column].whole_module) continue;
    auto& likeness = fields[column].averaging == Averaging::instant ? like_instant : like_average;
    likeness = agreement(series.values(plain), series.values(column));
  }
  const double instant = like_instant.value_or(0);
  const double average = like_average.value_or(0);
  if (std::max(instant, average) > 0.8 && instant != average) return average > instant;
  return averages_power(gpu.name).value_or(false);
}

void add_gpu(PowerLog& log, LoggedDevice& logged, Device gpu, const std::vector<Column>& columns) {
  std::vector<PowerField> fields;
  fields.reserve(columns.size());
  for (const auto& column : columns) fields.push_back(power_field(column).value_or(PowerField{}));
  std::vector<SensorModel> models;
  bool has_module = false;
  bool has_board = false;
  for (std::size_t column = 0; column < fields.size(); ++column) {
    const auto [averaging, whole_module] = fields[column];
    const bool average = averaging == Averaging::by_model
                             ? plain_is_average(logged.series, fields, column, gpu)
                             : averaging == Averaging::average;
    models.emplace_back();
    if (average || averaging == Averaging::instant) models.back().window = average ? second : instant_window;
    // Every GPU that is not on a module answers [N/A] for it.
    has_module = has_module || (whole_module && logged.series.readings(column) > 0);
    has_board = has_board || !whole_module;
  }
  const std::string board = gpu.meter;
  const std::string whole = has_module || !has_board ? "module" + board.substr(3) : "";
  auto& meters = log.inventory().meters;
  if (!whole.empty())
    meters.push_back({.id = whole, .kind = MeterKind::module, .description = "GPU, CPU and their memory"});
  if (has_board) {
    meters.push_back({.id = board,
                      .kind = MeterKind::gpu,
                      .parent = whole,
                      .description = gpu.name.empty() ? "GPU board" : gpu.name,
                      .properties = gpu.properties});
  } else {
    gpu.meter = whole;
  }
  log.inventory().devices.push_back(std::move(gpu));
  for (std::size_t column = 0; column < fields.size(); ++column) {
    const std::string& meter = fields[column].whole_module ? whole : board;
    if (!meter.empty())
      log.add_channel(logged, column, meter, "nvidia-smi:" + to_lower(columns[column].name), models[column]);
  }
}

/// Gives each GPU its id and its meter's. Meters take the GPUs' own indices where those are all different.
void name_gpus(std::vector<Device>& gpus, const std::vector<LoggedDevice>& logged) {
  std::set<int> indices;
  for (const auto& gpu : gpus) {
    if (gpu.index) indices.insert(*gpu.index);
  }
  for (std::size_t place = 0; place < gpus.size(); ++place) {
    Device& gpu = gpus[place];
    if (indices.size() != gpus.size()) gpu.index.reset();
    gpu.meter = formatted("gpu{}", gpu.index.value_or(static_cast<int>(place)));
    gpu.id = !gpu.uuid.empty() ? gpu.uuid : (gpu.pci_address.empty() ? gpu.meter : gpu.pci_address);
    if (!logged[place].label.empty()) gpu.aliases.push_back(logged[place].label);
  }
}

PowerLog read_gpus(LineReader& lines, TableLayout layout, const ImportOptions& options) {
  const auto gpu_column = find_gpu_column(layout);
  TableReader table(lines, std::move(layout));
  const LogColumns columns{find_time_column(table.header(), options), gpu_column,
                           choose_values(table, options)};
  if (!gpu_column) refuse_logs_side_by_side(table, columns.values.front());
  std::vector<Device> gpus;
  GpuRounds rounds(table, columns.time.has_value());
  PowerLog log = read_log_rows(table, columns, options, [&](std::size_t device, std::size_t offset) {
    if (!gpu_column) return rounds.observe(table);
    if (device == gpus.size()) gpus.push_back(describe_gpu(table, offset));
  });
  if (!gpu_column) gpus = rounds.separate(log, options.log.devices);
  log.settle_times(gpu_column || gpus.size() > 1);
  name_gpus(gpus, log.devices());
  std::vector<Column> value_columns;
  value_columns.reserve(columns.values.size());
  for (const auto& value : columns.values) value_columns.push_back(table.header().columns[value.position]);
  for (std::size_t place = 0; place < gpus.size(); ++place) {
    add_gpu(log, log.devices()[place], std::move(gpus[place]), value_columns);
  }
  return log;
}

constexpr std::string_view how_to_log = "run nvidia-smi with --loop-ms=100 and timestamp in --query-gpu";

}  // namespace

std::optional<Recording> read_nvidia_smi(LineReader& lines, const ImportOptions& options) {
  auto layout = find_log_table(lines, has_nvidia_field, options);
  if (!layout) return std::nullopt;
  return read_gpus(lines, std::move(*layout), options).finish(how_to_log);
}

std::optional<Recording> read_headless_nvidia_smi(LineReader& lines, const ImportOptions& options) {
  auto layout = options.log.header ? std::nullopt : infer_nvidia_columns(lines, options.table);
  if (!layout) return std::nullopt;
  const std::string names = layout->header.names();
  Recording recording = read_gpus(lines, std::move(*layout), options).finish(how_to_log);
  recording.warnings.push_back(
      {"assumed-columns",
       formatted(
           "{}: there is no header, so the columns are taken as {}; if they are not, name them with --header",
           lines.file(), names)});
  return recording;
}

}  // namespace wattline::formats
