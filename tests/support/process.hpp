#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "base/environment.hpp"
#include "support/scratch.hpp"

namespace wattline::test {

struct Outcome {
  int status = 0;  ///< As a shell gives it: 128 plus the signal for a killed process.
  std::string out;
  std::string err;
};

struct ProcessOptions {
  Environment environment;       ///< Added to the test's own.
  std::filesystem::path folder;  ///< The working folder; the test's own if empty.
  std::string input;             ///< Its stdin.
};

/// A child in a session and process group of its own, which is killed if the test leaves it running.
class Process {
 public:
  explicit Process(const std::vector<std::string>& arguments, const ProcessOptions& options = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t pid() const { return pid_; }
  std::string output_so_far() const;
  Outcome wait();

 private:
  Scratch streams_;
  pid_t pid_ = -1;
  bool waited_ = false;
};

/// The path of the built command.
std::string wattline_command();
Outcome run_wattline(std::vector<std::string> arguments, const ProcessOptions& options = {});

/// Polls for up to a minute; false if the condition never held.
bool eventually(const std::function<bool()>& condition);

}  // namespace wattline::test
