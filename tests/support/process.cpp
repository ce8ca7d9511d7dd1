#include "support/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/time.hpp"

namespace wattline::test {
namespace {

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const auto& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> assignments(Environment added) {
  added.merge(current_environment());
  std::vector<std::string> entries;
  entries.reserve(added.size());
  for (const auto& [name, value] : added) entries.push_back(name + "=" + value);
  return entries;
}

}  // namespace

Process::Process(const std::vector<std::string>& arguments, const ProcessOptions& options) {
  std::vector<std::string> words = arguments;
  if (!options.folder.empty()) words.insert(words.begin(), {"env", "-C", options.folder});
  const auto input = streams_.write("in", options.input);
  const auto out = streams_.write("out", "");
  const auto err = streams_.write("err", "");

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, input.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY | O_APPEND, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY | O_APPEND, 0);

  // A test runner started in the background ignores SIGINT, and children would inherit that.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t all_signals;
  sigfillset(&all_signals);
  posix_spawnattr_setsigdefault(&attributes, &all_signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);

  const auto environment = assignments(options.environment);
  const int failure = posix_spawnp(&pid_, words.at(0).c_str(), &actions, &attributes,
                                   pointers_to(words).data(), pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw Error::in_file(words[0], errno_text(failure));
}

Process::~Process() {
  ::kill(-pid_, SIGKILL);
  if (!waited_) ::waitpid(pid_, nullptr, 0);
}

std::string Process::output_so_far() const {
  return read_file(streams_ / "out").value();
}

Outcome Process::wait() {
  int status = 0;
  while (::waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  waited_ = true;
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), output_so_far(),
          read_file(streams_ / "err").value()};
}

std::string wattline_command() {
  return binary_dir() / "bin/wattline";
}

Outcome run_wattline(std::vector<std::string> arguments, const ProcessOptions& options) {
  arguments.insert(arguments.begin(), wattline_command());
  return Process(arguments, options).wait();
}

bool eventually(const std::function<bool()>& condition) {
  const Nanos deadline = monotonic_now() + 60 * second;
  while (!condition()) {
    if (monotonic_now() > deadline) return false;
    ::usleep(5'000);
  }
  return true;
}

}  // namespace wattline::test
