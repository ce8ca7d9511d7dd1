#pragma once

#include <filesystem>
#include <vector>

#include "formats/import.hpp"

namespace wattline::formats {

/// Reads the archive of this anchor file as one recording per node. Events are kept in up to `cache_bytes`,
/// at about four bytes each; those that do not fit are read from the archive again on every replay.
std::vector<Recording> read_otf2(const std::filesystem::path& anchor, const ImportOptions& options,
                                 std::size_t cache_bytes = std::size_t{64} << 20U);

}  // namespace wattline::formats
