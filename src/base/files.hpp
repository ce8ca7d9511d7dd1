#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace wattline {

/// Owns a file descriptor.
class UniqueFd {
 public:
  UniqueFd() = default;
  explicit UniqueFd(int descriptor) : descriptor_(descriptor) {}
  UniqueFd(UniqueFd&& other) noexcept : descriptor_(other.release()) {}
  UniqueFd& operator=(UniqueFd&& other) noexcept {
    reset(other.release());
    return *this;
  }
  ~UniqueFd() { reset(); }

  int get() const { return descriptor_; }
  explicit operator bool() const { return descriptor_ >= 0; }
  int release() { return std::exchange(descriptor_, -1); }
  void reset(int descriptor = -1);

 private:
  int descriptor_ = -1;
};

/// The whole file, or nothing with errno set.
std::optional<std::string> read_file(const std::filesystem::path& path);
/// Writes every byte, or returns false with errno set.
bool write_all(int descriptor, std::string_view bytes);
/// Replaces a file so that readers see the old or the new content, never a part. False with errno set.
bool replace_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace wattline
