#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "base/error.hpp"

namespace wattline::formats {

/// A file of definitions or events, which means nothing without the archive's anchor.
bool is_otf2_part(const std::filesystem::path& file);
Error part_of_archive(const std::filesystem::path& path);

/// Whether a file that starts so is the anchor of an OTF2 archive.
bool is_otf2_anchor(std::string_view head);

/// The anchor file in a folder. Throws if there are several.
std::optional<std::filesystem::path> find_otf2_anchor(const std::filesystem::path& folder);

}  // namespace wattline::formats
