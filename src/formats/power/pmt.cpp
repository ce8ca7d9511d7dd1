#include "formats/power/pmt.hpp"

#include <algorithm>
#include <utility>

#include "base/wording.hpp"
#include "formats/power/cpu/rapl_meters.hpp"
#include "formats/power/log_rows.hpp"
#include "formats/power/log_table.hpp"

namespace wattline::formats {
namespace {

/// A dump has the time and then watts, led by the sensor's main figure.
bool is_pmt_header(const Header& header) {
  const auto& columns = header.columns;
  if (columns.size() < 2 || columns[0].key != "timestamp") return false;
  const std::string& first = columns[1].key;
  if (first == "device") return columns.size() == 2;
  if (first == "total") return columns[1].unit.empty() && !header.find({"power", "energy"});
  return first == "gpu_instant" || first == "gpu_average" || first == "module_instant" ||
         first == "module_average";
}

/// The meters of NVML's scopes. On a GH200, the module contains the others.
std::optional<Meter> nvml_meter(std::string_view key, const Header& header) {
  if (!key.ends_with("_instant") && !key.ends_with("_average")) return std::nullopt;
  const std::string module = header.find({"module_instant", "module_average"}) ? "module0" : "";
  const auto scope = key.substr(0, key.rfind('_'));
  if (scope == "module")
    return Meter{.id = module, .kind = MeterKind::module, .description = "GPU, CPU and their memory"};
  if (scope == "gpu")
    return Meter{.id = "gpu0", .kind = MeterKind::gpu, .parent = module, .description = "GPU board"};
  if (scope == "memory")
    return Meter{.id = "gpu0/memory",
                 .kind = MeterKind::gpu_memory,
                 .parent = "gpu0",
                 .description = "the GPU's memory"};
  if (scope == "cpu")
    return Meter{.id = "cpu0", .kind = MeterKind::cpu, .parent = module, .description = "the module's CPU"};
  return std::nullopt;
}

/// RAPL's zones go by their names in sysfs, which repeat for each socket.
std::optional<Meter> rapl_zone(std::string_view key, const Inventory& so_far) {
  const auto zone = key.substr(0, key.find('_'));
  for (const auto& [name, kind] : {std::pair{"package", MeterKind::package},
                                   {"dram", MeterKind::dram},
                                   {"core", MeterKind::core},
                                   {"uncore", MeterKind::uncore},
                                   {"psys", MeterKind::platform}}) {
    if (zone != name) continue;
    return rapl_meter(kind, std::to_string(std::ranges::count(so_far.meters, kind, &Meter::kind)));
  }
  return std::nullopt;
}

Meter meter_of(const ValueColumn& value, const Header& header, const Inventory& so_far) {
  const std::string& key = header.columns[value.position].key;
  if (auto meter = nvml_meter(key, header)) return *meter;
  if (auto meter = rapl_zone(key, so_far)) return *meter;
  if (key == "device") return {.id = "gpu0", .kind = MeterKind::gpu, .description = "GPU board"};
  Meter meter{.id = value.name, .description = "whatever the sensor measured"};
  if (!so_far.meters.empty()) meter.exclusion = "of unknown extent beside " + so_far.meters.front().id;
  return meter;
}

}  // namespace

std::optional<Recording> read_pmt(LineReader& lines, const ImportOptions& options) {
  auto layout = find_log_table(lines, is_pmt_header, options);
  if (!layout) return std::nullopt;
  layout->mend_row = [](const auto& cells) {
    return cells.front() != "M" && !cells.front().starts_with("M ");
  };  // A marker.
  TableReader table(lines, std::move(*layout));
  const Header& header = table.header();
  const bool of_rapl = header.find({"package", "package_0"}).has_value();
  LogColumns columns{.time = 0, .time_unit = second};
  for (std::size_t position = 1; position < header.columns.size(); ++position) {
    const Column& column = header.columns[position];
    // RAPL's total is the sum of the packages.
    if (options.column ? !column.answers_to(*options.column) : of_rapl && column.key == "total") continue;
    ValueColumn& value = columns.values.emplace_back(ValueColumn{
        position, column.name, stated_unit(column, options, table.file(), table.line()).value_or(watts)});
    if (column.key.ends_with("_average")) value.model.window = second;
  }
  if (columns.values.empty()) {
    throw table.error("there is no column " + quoted_name(options.column.value_or("")),
                      "choose one with --column: " + header.names());
  }
  PowerLog log = read_log_rows(table, std::move(columns), options);
  log.settle_times(true);
  Inventory& inventory = log.inventory();
  for (std::size_t column = 0; column < log.columns().size(); ++column) {
    const ValueColumn& value = log.columns()[column];
    const Meter meter = meter_of(value, header, inventory);
    if (inventory.find_meter(meter.id) == nullptr) inventory.meters.push_back(meter);
    log.add_channel(log.devices().front(), column, meter.id, "pmt:" + value.name, value.model);
  }
  if (inventory.find_meter("gpu0") != nullptr) inventory.devices.push_back(numbered_gpu("", ""));
  if (of_rapl) settle_rapl_meters(inventory, table.file(), options);
  return log.finish("let PMT dump for longer");
}

}  // namespace wattline::formats
