#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wattline::sysfs {

/// A file's text without surrounding space; empty if it cannot be read.
std::string text(const std::filesystem::path& file);

/// A file's one integer, decimal or led by "0x".
std::optional<std::int64_t> integer(const std::filesystem::path& file);

std::optional<std::uint64_t> parse_hex(std::string_view digits);

/// The number in a text of the form prefix, number, suffix.
std::optional<int> number_between(std::string_view text, std::string_view prefix,
                                  std::string_view suffix = {});

/// The members of a list such as "0-3,8". Empty if it is malformed.
std::vector<int> parse_cpu_list(std::string_view list);

/// A folder's entries whose names start with `prefix`, with "card2" ahead of "card10".
std::vector<std::filesystem::path> entries(const std::filesystem::path& folder, std::string_view prefix = {});

bool present(const std::filesystem::path& path);

/// The path without symbolic links, by which two names of one file compare equal.
std::filesystem::path resolved(const std::filesystem::path& path);

/// The errno with which reading the file fails, or 0.
int read_error(const std::filesystem::path& file);

}  // namespace wattline::sysfs
