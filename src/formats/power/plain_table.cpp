#include "formats/power/plain_table.hpp"

#include <algorithm>
#include <utility>

#include "base/formatted.hpp"
#include "formats/power/power_log.hpp"
#include "formats/text/characters.hpp"

namespace wattline::formats {
namespace {

bool is_standard(const Column& column) {
  return column.key == "power" || column.key == "energy" || column.key == "watts" || column.key == "joules";
}

bool is_wanted(const Column& column, const ImportOptions& options) {
  return options.column ? column.answers_to(*options.column) : is_standard(column);
}

bool may_hold_readings(const Column& column) {
  if (contains(column.key, "limit") || column.key.ends_with("_cap")) return false;
  return unit_named(column.unit) || contains(column.key, "power") || contains(column.key, "energy");
}

bool is_plain_header(const Header& header, const ImportOptions& options) {
  const bool timed = find_time_column(header) && header.columns.size() > 1;
  return std::ranges::any_of(header.columns, [&](const Column& column) {
    const bool named = options.column && column.answers_to(*options.column);
    return named || (is_standard(column) && (!column.unit.empty() || header.columns.size() == 1)) ||
           (timed && may_hold_readings(column));
  });
}

Error no_column_error(const TableReader& table, const ImportOptions& options) {
  Header candidates = table.header();
  std::erase_if(candidates.columns, [](const Column& column) { return !may_hold_readings(column); });
  const auto missing = options.column ? excerpt(*options.column) : "power_w or energy_j";
  return table.error("there is no column " + missing, "choose one with --column: " + candidates.names());
}

std::optional<Unit> unit_of(const Column& column, const TableReader& table, const ImportOptions& options,
                            Warnings& warnings) {
  if (const auto unit = unit_named(column.unit)) return unit;
  if (!column.unit.empty()) {
    throw table.error(
        formatted("the unit {} of {} is unknown or ambiguous", excerpt(column.unit), excerpt(column.name)),
        "use W, mW, uW, kW, J, mJ, uJ, kJ, Wh or kWh");
  }
  if (!options.column || contains(column.key, "energy")) return std::nullopt;
  warnings.push_back(
      {"assumed-unit", formatted("{}: {} has no unit in its header, so bare numbers are taken as "
                                 "watts; if they are not, add the unit, as in [mW] or [J]",
                                 table.file(), excerpt(column.name))});
  return watts;
}

std::vector<ValueColumn> choose_values(const TableReader& table, const ImportOptions& options,
                                       Warnings& warnings) {
  const auto& columns = table.header().columns;
  std::vector<ValueColumn> values;
  for (std::size_t position = 0; position < columns.size(); ++position) {
    if (!is_wanted(columns[position], options)) continue;
    const auto same_key = [&](const ValueColumn& other) {
      return columns[other.position].key == columns[position].key;
    };
    if (std::ranges::any_of(values, same_key)) {
      throw table.error(formatted("there are several columns like {}", excerpt(columns[position].name)),
                        "give them different names, and choose one with --column");
    }
    values.push_back({position, unit_of(columns[position], table, options, warnings)});
  }
  if (values.empty()) throw no_column_error(table, options);
  return values;
}

}  // namespace

std::optional<Recording> read_plain_table(LineReader& lines, const ImportOptions& options) {
  auto layout = find_table(lines, [&](const Header& header) { return is_plain_header(header, options); });
  if (!layout) return std::nullopt;
  TableReader table(lines, std::move(*layout));
  const Header& header = table.header();
  Warnings warnings;
  const LogColumns columns{.time = find_time_column(header),
                           .device = header.find({"device", "device_id", "gpu", "gpu_id", "gpu_index"}),
                           .values = choose_values(table, options, warnings)};
  PowerLog log(table, columns, options);
  log.warnings().insert(log.warnings().end(), warnings.begin(), warnings.end());
  log.settle_times(columns.device.has_value());
  for (auto& device : log.devices()) {
    const std::string id = columns.device ? device.label : "meter";
    log.inventory().meters.push_back({.id = id, .description = "whatever the table's source measured"});
    if (columns.device) log.inventory().devices.push_back({.id = id, .meter = id});
    for (std::size_t column = 0; column < columns.values.size(); ++column) {
      log.add_channel(device, column, id, "table:" + header.columns[columns.values[column].position].name);
    }
  }
  return log.finish();
}

}  // namespace wattline::formats
