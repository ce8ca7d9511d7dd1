#include "formats/import.hpp"

#include <system_error>
#include <utility>

#include "formats/otf2/anchor.hpp"
#include "formats/otf2/otf2_import.hpp"
#include "formats/power/power_import.hpp"
#include "formats/unrecognised.hpp"

namespace wattline {

std::vector<Recording> import_recordings(const std::filesystem::path& path, const ImportOptions& options) {
  using namespace formats;
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
    if (const auto anchor = find_otf2_anchor(path)) return read_otf2(*anchor, options);
    throw Error::in_file(path.string(), "is a folder that holds neither a run nor an OTF2 archive",
                         known_inputs);
  }
  LineReader lines(path);
  if (is_otf2_anchor(lines.head())) return read_otf2(path, options);
  refuse_unless_text(lines, known_inputs);
  if (auto recording = read_power_log(lines, options)) {
    std::vector<Recording> recordings;
    recordings.push_back(std::move(*recording));
    return recordings;
  }
  throw unrecognised_text(lines);
}

}  // namespace wattline
