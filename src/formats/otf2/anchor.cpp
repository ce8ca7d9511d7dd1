#include "formats/otf2/anchor.hpp"

#include <system_error>

#include "base/error.hpp"

namespace wattline::formats {

bool is_otf2_anchor(std::string_view head) {
  // A chunk header and a byte-order mark come before the name.
  return head.size() > 6 && head.front() == '\x03' && head.substr(2, 4) == "OTF2";
}

std::optional<std::filesystem::path> find_otf2_anchor(const std::filesystem::path& folder) {
  std::optional<std::filesystem::path> anchor;
  std::error_code failure;
  for (const auto& entry : std::filesystem::directory_iterator(folder, failure)) {
    if (entry.path().extension() != ".otf2" || !entry.is_regular_file(failure)) continue;
    if (anchor) throw Error::in_file(folder.string(), "holds several OTF2 archives", "name one .otf2 file");
    anchor = entry.path();
  }
  return anchor;
}

}  // namespace wattline::formats
