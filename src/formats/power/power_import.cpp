#include "formats/power/power_import.hpp"

#include <array>

#include "formats/power/nvidia_smi.hpp"
#include "formats/power/plain_table.hpp"

namespace wattline::formats {

std::optional<Recording> read_power_log(LineReader& lines, const ImportOptions& options) {
  // Each looks at the first lines and declines what is not its own. The most particular comes first.
  constexpr std::array importers{read_nvidia_smi, read_plain_table, read_bare_watts};
  for (const auto importer : importers) {
    if (auto recording = importer(lines, options)) return recording;
  }
  return std::nullopt;
}

}  // namespace wattline::formats
