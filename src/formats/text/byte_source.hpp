#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>

namespace wattline::formats {

/// A stream that is read once, front to back, so that a pipe serves as well as a file.
class ByteSource {
 public:
  virtual ~ByteSource() = default;
  /// Fills some of `buffer`; zero means the end. Throws `Error` where the input cannot be read.
  virtual std::size_t read(std::span<char> buffer) = 0;
  /// After the end: the compressed stream stopped before its own end mark.
  virtual bool cut() const = 0;
};

/// What messages call an input: its path, or "standard input" for "-".
std::string input_name(const std::filesystem::path& path);

/// The content of a file or of standard input, with gzip, zstd and UTF-16 undone and no byte-order mark.
std::unique_ptr<ByteSource> open_decoded(const std::filesystem::path& path);

}  // namespace wattline::formats
