#include "formats/text/read_progress.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/formatted.hpp"
#include "base/text.hpp"

namespace wattline::formats {
namespace {

constexpr Nanos first_delay = 500 * millisecond;
constexpr Nanos refresh = 200 * millisecond;

bool runs_in_background() {
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return foreground > 0 && foreground != getpgrp();
}

}  // namespace

void ReadProgress::start(const std::string& name, int descriptor) {
  wanted_ = isatty(STDERR_FILENO) != 0 && isatty(descriptor) == 0;
  if (!wanted_) return;
  constexpr std::size_t longest_name = 40;  // A line that wraps cannot be wiped.
  name_ = printable(std::filesystem::path(name).filename().string()).substr(0, longest_name);
  struct stat status{};
  if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) size_ = status.st_size;
  due_ = monotonic_now() + first_delay;
}

void ReadProgress::advance(std::size_t bytes) {
  if (!wanted_) return;
  if (bytes == 0) return wipe();
  read_ += bytes;
  const Nanos now = monotonic_now();
  if (now < due_ || runs_in_background()) return;
  due_ = now + refresh;
  std::string line = formatted("reading {}: {} MB", name_, read_ / 1'000'000);
  if (read_ <= size_) line += formatted(" ({}%)", read_ * 100 / size_);
  shown_width_ = std::max(shown_width_, line.size());
  line.resize(shown_width_, ' ');
  write_all(STDERR_FILENO, "\r" + line);
}

void ReadProgress::wipe() {
  if (shown_width_ > 0) write_all(STDERR_FILENO, "\r" + std::string(shown_width_, ' ') + "\r");
  shown_width_ = 0;
}

}  // namespace wattline::formats
