#include "formats/power/power_import.hpp"

#include <array>

#include "base/error.hpp"
#include "formats/power/amd/amd_records.hpp"
#include "formats/power/amd/amd_table.hpp"
#include "formats/power/cpu/perf_stat.hpp"
#include "formats/power/cpu/turbostat.hpp"
#include "formats/power/nvidia/dcgmi.hpp"
#include "formats/power/nvidia/dmon.hpp"
#include "formats/power/nvidia/nvidia_smi.hpp"
#include "formats/power/plain_table.hpp"
#include "formats/power/pmt.hpp"
#include "formats/unrecognised.hpp"

namespace wattline::formats {

std::optional<Recording> read_power_log(LineReader& lines, const ImportOptions& options) {
  // Each looks at the first lines and declines what is not its own. The most particular comes first.
  constexpr std::array of_records{read_amd_records, read_perf_stat};
  constexpr std::array of_tables{read_nvidia_smi,  read_nvidia_dmon, read_dcgmi,
                                 read_amd_table,   read_turbostat,   read_pmt,
                                 read_plain_table, read_bare_watts,  read_headless_nvidia_smi};
  for (const auto importer : of_records) {
    if (auto recording = importer(lines, options)) return recording;
  }
  if (is_json(lines.head())) return std::nullopt;
  for (const auto importer : of_tables) {
    if (auto recording = importer(lines, options)) return recording;
  }
  if (options.log.header)
    throw Error::in_file(lines.file(), "--header names no column of power or energy",
                         "call it power_w, energy_j or power.draw");
  return std::nullopt;
}

}  // namespace wattline::formats
