#include "record/process_state.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "base/files.hpp"
#include "base/formatted.hpp"
#include "base/text.hpp"

namespace wattline {

std::optional<std::int64_t> birth_of_running_process(pid_t process) {
  const auto stat = read_file(formatted("/proc/{}/stat", process));
  const auto name_end = stat ? stat->rfind(") ") : std::string::npos;
  if (name_end == std::string::npos) return std::nullopt;
  const auto fields = split(std::string_view(*stat).substr(name_end + 2), ' ');
  // proc(5) numbers the fields from 1, and these start at its third.
  constexpr std::size_t state = 0;
  constexpr std::size_t threads = 20 - 3;
  constexpr std::size_t start_time = 22 - 3;
  if (fields.size() <= start_time) return std::nullopt;
  // A process whose main thread has left shows as a zombie while the others run.
  const bool dead = fields[state] == "Z" || fields[state] == "X";
  if (dead && parse_integer(fields[threads]).value_or(0) <= 1) return std::nullopt;
  return parse_integer(fields[start_time]);
}

bool child_is_stopped(pid_t child) {
  siginfo_t info{};
  return ::waitid(P_PID, child, &info, WSTOPPED | WNOHANG | WNOWAIT) == 0 && info.si_pid == child;
}

void occupy_closed_standard_descriptors() {
  for (int descriptor = 0; descriptor <= STDERR_FILENO; ++descriptor) {
    if (::fcntl(descriptor, F_GETFD) < 0) ::open("/dev/null", O_RDWR | O_CLOEXEC);
  }
}

void drop_inherited_descriptors(const std::vector<int>& kept) {
  const int null = ::open("/dev/null", O_RDWR | O_CLOEXEC);
  for (int descriptor = 0; descriptor <= STDERR_FILENO; ++descriptor) {
    if (::dup2(null, descriptor) < 0) ::close(descriptor);
  }
  std::vector<int> open;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", error)) {
    open.push_back(static_cast<int>(parse_integer(entry.path().filename().string()).value_or(-1)));
  }
  for (int descriptor = 0; error && descriptor < 1024; ++descriptor) open.push_back(descriptor);
  for (const int descriptor : open) {
    if (descriptor > STDERR_FILENO && std::ranges::count(kept, descriptor) == 0) ::close(descriptor);
  }
}

void rename_process(const char* name) {
  ::prctl(PR_SET_NAME, name);
  // The kernel shows the arguments from where it put them, and glibc points at the first.
  const std::string shown = read_file("/proc/self/cmdline").value_or("");
  if (shown.empty() || std::strcmp(shown.c_str(), program_invocation_name) != 0) return;
  std::memset(program_invocation_name, 0, shown.size());
  std::snprintf(program_invocation_name, shown.size(), "%s", name);
}

}  // namespace wattline
