#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace wattline {

/// Stores a summary under a key that says what it was made from. A failure leaves no file, since a summary
/// can always be made again.
void write_summary(const std::filesystem::path& path, std::string_view key, std::string_view summary);

/// Unset unless the file is whole and has this key.
std::optional<std::string> read_summary(const std::filesystem::path& path, std::string_view key);

}  // namespace wattline
