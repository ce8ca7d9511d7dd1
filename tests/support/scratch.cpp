#include "support/scratch.hpp"

#include <cerrno>
#include <cstdlib>
#include <string>

#include "base/error.hpp"
#include "base/files.hpp"

namespace wattline::test {

Scratch::Scratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "wattline-test-XXXXXX";
  if (::mkdtemp(pattern.data()) == nullptr) throw Error::in_file(pattern, errno_text(errno));
  path_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path Scratch::write(const std::filesystem::path& relative, std::string_view content) const {
  std::filesystem::path file = path_ / relative;
  std::filesystem::create_directories(file.parent_path());
  if (!replace_file(file, content)) throw Error::in_file(file.string(), errno_text(errno));
  return file;
}

std::filesystem::path source_dir() {
  return WATTLINE_SOURCE_DIR;
}

std::filesystem::path binary_dir() {
  return WATTLINE_BINARY_DIR;
}

std::optional<std::filesystem::path> real_data(const std::filesystem::path& relative) {
  const char* folder = std::getenv("WATTLINE_TEST_DATA");
  const auto path = source_dir() / (folder != nullptr ? folder : "../shared/data") / relative;
  return std::filesystem::exists(path) ? std::optional(path) : std::nullopt;
}

}  // namespace wattline::test
