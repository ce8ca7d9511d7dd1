#include "formats/power/nvidia_smi.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/formatted.hpp"
#include "formats/power/gpu_rounds.hpp"
#include "formats/power/interleaving.hpp"
#include "formats/power/nvidia_fields.hpp"
#include "formats/power/power_log.hpp"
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
    const auto unit = column.unit.empty() ? watts : unit_named(column.unit);
    if (!unit)
      throw table.error("the unit " + excerpt(column.unit) + " is unknown or ambiguous", "use W or mW");
    if (!options.column || column.answers_to(*options.column)) values.push_back({position, unit});
  }
  if (values.empty()) {
    throw table.error("there is no power column " + excerpt(options.column.value_or("")),
                      "choose one with --column: " + candidates.names());
  }
  return values;
}

/// The share of rows in which two columns agree.
double agreement(const std::vector<double>& one, const std::vector<double>& other) {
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

bool has_readings(const std::vector<double>& values) {
  return std::ranges::any_of(values, [](double value) { return !std::isnan(value); });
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
    has_module = has_module || (whole_module && has_readings(logged.series.values(column)));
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

}  // namespace

std::optional<Recording> read_nvidia_smi(LineReader& lines, const ImportOptions& options) {
  auto layout = find_table(lines, has_nvidia_field);
  if (!layout) return std::nullopt;
  const auto gpu_column = find_gpu_column(*layout);
  TableReader table(lines, std::move(*layout));
  const LogColumns columns{find_time_column(table.header()), gpu_column, choose_values(table, options)};
  std::vector<Device> gpus;
  GpuRounds rounds(table, columns.time.has_value());
  PowerLog log(table, columns, options, [&](std::size_t device) {
    if (!columns.device) return rounds.observe(table);
    if (device == gpus.size()) gpus.push_back(describe_gpu(table));
  });
  if (!columns.device) gpus = rounds.separate(log);
  log.settle_times(columns.device || gpus.size() > 1);
  name_gpus(gpus, log.devices());
  std::vector<Column> value_columns;
  value_columns.reserve(columns.values.size());
  for (const auto& value : columns.values) value_columns.push_back(table.header().columns[value.position]);
  for (std::size_t place = 0; place < gpus.size(); ++place) {
    add_gpu(log, log.devices()[place], std::move(gpus[place]), value_columns);
  }
  return log.finish();
}

std::optional<Recording> read_bare_watts(LineReader& lines, const ImportOptions& options) {
  const auto head = lines.head_lines();
  const auto is_watts = [](std::string_view line) {
    line = trim(line);
    return parse_double(line.ends_with('W') ? line.substr(0, line.size() - 1) : line).has_value();
  };
  // A first line of words is the header of something else, such as temperatures.
  if (!is_watts(head.front()) && !is_placeholder(trim(head.front()))) return std::nullopt;
  if (std::ranges::count_if(head, is_watts) * 3 < std::ssize(head) * 2) return std::nullopt;
  TableReader table(lines, {.header = {{{"power", "power", "W"}}}, .decimal_mark = DecimalMark::point});
  PowerLog log(table, {.values = {{0, watts}}}, options);
  LoggedDevice& device = log.devices().front();
  if (const auto cycle = find_value_cycle(device.series.values(0), power_noise_w)) {
    throw Error::in_file(
        table.file(), formatted("its values come round every {} rows, as if several GPUs take turns", *cycle),
        "add index to --query-gpu or, if it is one meter, put the header power_w on top");
  }
  log.settle_times(true);
  log.inventory().meters.push_back({.id = "meter", .description = "bare numbers, taken as watts"});
  log.add_channel(device, 0, "meter", "table:power");
  return log.finish();
}

}  // namespace wattline::formats
