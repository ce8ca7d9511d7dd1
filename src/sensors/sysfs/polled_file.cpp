#include "sensors/sysfs/polled_file.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wattline::sysfs {

std::optional<std::string_view> PolledFile::read(std::span<char> buffer) {
  if (kind_ == Kind::copy && kept_open_ && was_replaced()) {
    kind_ = Kind::fleeting;
    kept_open_.reset();
  }
  UniqueFd file = kept_open_ ? std::move(kept_open_) : UniqueFd(::open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return std::nullopt;
  if (kind_ == Kind::unknown) kind_ = classify(file.get());
  const ssize_t size = kind_ == Kind::fleeting ? ::read(file.get(), buffer.data(), buffer.size())
                                               : ::pread(file.get(), buffer.data(), buffer.size(), 0);
  if (size < 0) return std::nullopt;
  if (kind_ != Kind::fleeting) kept_open_ = std::move(file);
  return std::string_view(buffer.data(), size);
}

PolledFile::Kind PolledFile::classify(int file) {
  if (struct statfs system{}; ::fstatfs(file, &system) == 0 && system.f_type == SYSFS_MAGIC)
    return Kind::sysfs;
  struct stat status{};
  if (::fstat(file, &status) != 0 || !S_ISREG(status.st_mode)) return Kind::fleeting;
  inode_ = status.st_ino;
  return Kind::copy;
}

bool PolledFile::was_replaced() {
  // Only the path shows that a folder or link above the file was swapped, but walking it is what costs.
  const bool by_path = ++checks_ % 8 == 0;
  struct stat status{};
  const int result = by_path ? ::stat(path_.c_str(), &status) : ::fstat(kept_open_.get(), &status);
  return result != 0 || status.st_nlink == 0 || status.st_ino != inode_;
}

Sample NumberFile::read() {
  std::array<char, 96> buffer;
  const auto content = file_.read(buffer);
  const int cause = errno;
  Sample sample{.channel = channel_, .time = monotonic_now()};
  if (!content) {
    sample.failure = errno_text(cause);
    return sample;
  }
  const std::string_view line = trim(*content);
  const auto value = parse_integer(line.substr(0, line.find(' ')));
  if (line.empty() || is_cut_short(*content)) {
    sample.failure = "the file was empty or cut short";
  } else if (!value) {
    sample.failure = "the file held no number";
  } else if (*value < 0 || *value > largest_) {
    sample.failure = "the sensor gave an impossible value";
  } else {
    sample.raw = *value;
  }
  return sample;
}

/// A file caught while it is rewritten has lost its newline and some digits.
bool NumberFile::is_cut_short(std::string_view content) {
  const bool is_line = content.ends_with('\n');
  if (!is_line && content.size() < last_line_length_) return true;
  last_line_length_ = is_line ? content.size() - 1 : 0;
  return false;
}

}  // namespace wattline::sysfs
