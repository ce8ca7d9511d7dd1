#include "formats/otf2/anchor.hpp"

#include <fstream>
#include <system_error>

namespace wattline::formats {
namespace {

constexpr char chunk_header = '\x03';

}  // namespace

bool is_otf2_anchor(std::string_view head) {
  // A chunk header and a byte-order mark come before the name.
  return head.size() > 6 && head.front() == chunk_header && head.substr(2, 4) == "OTF2";
}

bool is_otf2_part(const std::filesystem::path& file) {
  if (file.extension() != ".def" && file.extension() != ".evt") return false;
  std::error_code ignored;
  return std::filesystem::is_regular_file(file, ignored) && std::ifstream(file).get() == chunk_header;
}

Error part_of_archive(const std::filesystem::path& path) {
  return Error::in_file(path.string(), "is part of an OTF2 archive, without its .otf2 file",
                        "give that file, such as traces.otf2, with the .def file and the folder beside it");
}

std::optional<std::filesystem::path> find_otf2_anchor(const std::filesystem::path& folder) {
  std::optional<std::filesystem::path> anchor;
  std::error_code failure;
  for (const auto& entry : std::filesystem::directory_iterator(folder, failure)) {
    if (entry.path().extension() != ".otf2" || !entry.is_regular_file(failure)) continue;
    if (anchor) throw Error::in_file(folder.string(), "holds several OTF2 archives", "name one .otf2 file");
    anchor = entry.path();
  }
  if (anchor) return anchor;
  for (const auto& entry : std::filesystem::directory_iterator(folder, failure)) {
    if (entry.path().extension() == ".def" && is_otf2_part(entry.path())) throw part_of_archive(folder);
  }
  return std::nullopt;
}

}  // namespace wattline::formats
