#include "record/process_state.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "base/files.hpp"
#include "base/formatted.hpp"
#include "base/text.hpp"

namespace wattline {
namespace {

/// One cpu_set_t holds 1,024 CPUs, and the kernel refuses a set that is smaller than its own.
using CpuSet = std::array<cpu_set_t, 8>;

}  // namespace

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

void become_helper(const char* name, const std::vector<int>& kept) {
  // Slurm and pkill signal every process of a job. The recording is to end when the program does, not before.
  // This also turns SIGXFSZ into a failed write.
  sigset_t all;
  sigfillset(&all);
  ::sigprocmask(SIG_BLOCK, &all, nullptr);
  ::setsid();
  ::prctl(PR_SET_NAME, name);
  drop_inherited_descriptors(kept);
}

std::vector<std::string> command_line_of(pid_t process) {
  const std::string text = read_file(formatted("/proc/{}/cmdline", process)).value_or("");
  const std::vector<std::string_view> words = split(text, '\0');
  return {words.begin(), words.end() - 1};
}

std::vector<int> cpus_of(pid_t process) {
  CpuSet set{};
  std::vector<int> cpus;
  if (::sched_getaffinity(process, sizeof(set), set.data()) != 0) return cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE * std::ssize(set); ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof(set), set.data())) cpus.push_back(cpu);
  }
  return cpus;
}

void spread_to_cpus(const std::vector<int>& cpus) {
  const std::vector<int> present = cpus_of(0);
  if (std::ranges::includes(present, cpus)) return;
  CpuSet set{};
  for (const auto* list : {&present, &cpus}) {
    for (const int cpu : *list) CPU_SET_S(cpu, sizeof(set), set.data());
  }
  std::error_code error;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", error)) {
    const auto id = parse_integer(thread.path().filename().string());
    ::sched_setaffinity(static_cast<pid_t>(id.value_or(0)), sizeof(set), set.data());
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
