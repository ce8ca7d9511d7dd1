#include "sensors/sysfs/polled_file.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wattline::sysfs {

std::optional<std::string_view> PolledFile::read(std::span<char> buffer) {
  UniqueFd file = kept_open_ ? std::move(kept_open_) : UniqueFd(::open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return std::nullopt;
  if (!on_sysfs_) {
    struct statfs system{};
    on_sysfs_ = ::fstatfs(file.get(), &system) == 0 && system.f_type == SYSFS_MAGIC;
  }
  // sysfs renders a value afresh for each read at offset 0. A pipe in a copied tree has no offsets.
  const ssize_t size = *on_sysfs_ ? ::pread(file.get(), buffer.data(), buffer.size(), 0)
                                  : ::read(file.get(), buffer.data(), buffer.size());
  if (size < 0) return std::nullopt;
  // Elsewhere a file may be replaced by a rename, which an open descriptor would never see.
  if (*on_sysfs_) kept_open_ = std::move(file);
  return std::string_view(buffer.data(), size);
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
