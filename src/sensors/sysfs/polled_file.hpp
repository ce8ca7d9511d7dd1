#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>
#include <span>
#include <string_view>

#include "base/files.hpp"
#include "sensors/sensor.hpp"

namespace wattline::sysfs {

/// A file that is read over and over, without allocating.
class PolledFile {
 public:
  explicit PolledFile(std::filesystem::path path) : path_(std::move(path)) {}

  /// The file's start, fetched into `buffer` by one read. Nothing, with errno set, on failure.
  std::optional<std::string_view> read(std::span<char> buffer);

 private:
  enum class Kind {
    unknown,
    sysfs,     ///< Rendered afresh for each read at offset 0.
    copy,      ///< Kept open like one of sysfs, until it is seen to have been replaced.
    fleeting,  ///< A pipe, or a file that is updated by renaming another over it.
  };

  Kind classify(int file);
  bool was_replaced();

  std::filesystem::path path_;
  UniqueFd kept_open_;
  Kind kind_ = Kind::unknown;
  std::uint64_t inode_ = 0;
  unsigned checks_ = 0;
};

/// A polled file that starts with a number that is not negative.
class NumberFile {
 public:
  /// A value above `largest` is the sensor's way to say that it failed.
  NumberFile(std::filesystem::path path, ChannelIndex channel,
             std::int64_t largest = std::numeric_limits<std::int64_t>::max())
      : file_(std::move(path)), channel_(channel), largest_(largest) {}

  Sample read();

 private:
  bool is_cut_short(std::string_view content);

  PolledFile file_;
  ChannelIndex channel_;
  std::int64_t largest_;
  std::size_t last_line_length_ = 0;
};

}  // namespace wattline::sysfs
