#include "formats/power/amd/amd_table.hpp"

#include <algorithm>
#include <utility>

#include "formats/power/amd/amd_gpus.hpp"
#include "formats/power/log_rows.hpp"
#include "formats/text/characters.hpp"

namespace wattline::formats {
namespace {

bool is_rocm_smi_header(const Header& header) {
  return header
      .find({"average_graphics_package_power", "current_socket_graphics_package_power", "accumulated_energy"})
      .has_value();
}

bool is_amd_header(const Header& header) {
  if (is_rocm_smi_header(header)) return header.find({"device", "card", "gpu"}).has_value();
  if (!header.find({"gpu"})) return false;
  // In `amd-smi static`, socket_power is the limit.
  if (header.find({"slowdown_edge_temperature", "slowdown_hotspot_temperature"})) return false;
  if (header.find({"socket_power", "current_socket_power", "average_socket_power"})) return true;
  // Scripts log NVML's milliwatts and millijoules under the remaining names, so those need a further sign.
  const bool own_column =
      header
          .find({"xcp", "gfx_clk", "gfx_clock", "gfx_util", "gpu_t", "pwr_cap", "max_power",
                 "hotspot_temperature", "vram_used", "vram_usage", "gfx_activity"})
          .has_value();
  const bool alone = std::ranges::all_of(header.columns, [](const Column& column) {
    return column.name == "timestamp" || column.name == "gpu" || column.name == "power_usage" ||
           column.name == "total_energy_consumption";
  });
  return (own_column || alone) && header.find({"power_usage", "power", "total_energy_consumption"});
}

bool is_amd_log_header(const Header& header) {
  return is_amd_header(header) && std::ranges::any_of(amd_fields, [&](const KnownField& field) {
           return header.find({field.key}).has_value();
         });
}

/// Passes over both tools' notices, rocm-smi's second table about the system, and partitions but the first,
/// which repeat its power.
RowMender mender_for(const Header& header) {
  const auto partition = header.find({"xcp"});
  return [partition](const std::vector<std::string_view>& cells) {
    const auto first = cells.front();
    if (first.starts_with("'CTRL'") || first.starts_with("WARNING") || first == "system" || first == "name" ||
        first.starts_with("Driver version"))
      return false;
    return !partition || *partition >= cells.size() || parse_integer(cells[*partition]).value_or(0) == 0;
  };
}

}  // namespace

std::optional<Recording> read_amd_table(LineReader& lines, const ImportOptions& options) {
  auto layout = find_log_table(lines, is_amd_log_header, options);
  if (!layout || other_column_is_wanted(layout->header, amd_fields, options)) return std::nullopt;
  layout->mend_row = mender_for(layout->header);
  TableReader table(lines, std::move(*layout));
  const Header& header = table.header();
  const std::size_t gpu_column = header.find({"gpu", "device", "card"}).value_or(0);
  std::vector<Device> gpus;
  const auto describe = [&](std::size_t device, std::size_t offset) {
    if (device < gpus.size()) return;
    Device& gpu = gpus.emplace_back(numbered_gpu(std::string(table.cell(gpu_column + offset)), "AMD"));
    for (std::size_t column = header.columns.size(); column-- > 0;) {
      note_amd_fact(gpu, header.columns[column].key, table.cell(column_beside(header, column, offset)));
    }
  };
  PowerLog log = read_log_rows(
      table, {find_time_column(header, options), gpu_column, known_columns(table, amd_fields, options)},
      options, describe);
  return finish_amd_log(log, std::move(gpus));
}

}  // namespace wattline::formats
