#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace wattline::test {

/// A temporary folder that is removed with its content.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& relative) const { return path_ / relative; }
  /// Writes or atomically replaces a file, making the folders above it.
  std::filesystem::path write(const std::filesystem::path& relative, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

std::filesystem::path source_dir();
std::filesystem::path binary_dir();

/// A real recording under WATTLINE_TEST_DATA; unset where it is absent, and the test should skip.
std::optional<std::filesystem::path> real_data(const std::filesystem::path& relative);

}  // namespace wattline::test
