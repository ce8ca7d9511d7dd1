#include "formats/power/nvidia/dmon.hpp"

#include <array>
#include <utility>

#include "formats/power/log_rows.hpp"
#include "formats/power/log_table.hpp"

namespace wattline::formats {
namespace {

constexpr std::array<KnownField, 1> fields{{{"pwr", watts}}};

bool is_dmon_header(const Header& header) {
  return header.find({"gpu"}) && header.find({"pwr"}) && header.find({"gtemp", "temp", "mtemp"});
}

}  // namespace

std::optional<Recording> read_nvidia_dmon(LineReader& lines, const ImportOptions& options) {
  auto layout = find_log_table(lines, is_dmon_header, options);
  if (!layout || other_column_is_wanted(layout->header, fields, options)) return std::nullopt;
  TableReader table(lines, std::move(*layout));
  auto time = find_time_column(table.header(), options);
  if (time == table.header().find({"date"})) time.reset();  // -o D alone gives no time of day.
  PowerLog log = read_log_rows(
      table, {time, table.header().find({"gpu"}), known_columns(table, fields, options)}, options);
  log.settle_times(true);
  for (auto& device : log.devices()) log.add_gpu(device, numbered_gpu(device.label, "NVIDIA"), "dmon");
  return log.finish("run nvidia-smi dmon with -o DT");
}

}  // namespace wattline::formats
