#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace wattline {

/// When a process started, in clock ticks since boot, which tells it from a later one with the same id.
/// Unset once it has ended, reaped or not.
std::optional<std::int64_t> birth_of_running_process(pid_t process);

/// Whether a child is stopped now.
bool child_is_stopped(pid_t child);

/// Holds closed standard descriptors until exec, so that no socket or file takes their numbers.
void occupy_closed_standard_descriptors();

/// For a helper process: points the standard descriptors at /dev/null and closes all others but `kept`.
/// A launcher waits until its pipes are closed by everyone.
void drop_inherited_descriptors(const std::vector<int>& kept);

/// For a helper that outlives the `record` which forked it: blocks all signals, leaves the session, and drops
/// descriptors.
void become_helper(const char* name, const std::vector<int>& kept);

/// Empty for a process that is gone.
std::vector<std::string> command_line_of(pid_t process);

/// The CPUs that a process may run on; zero stands for this one.
std::vector<int> cpus_of(pid_t process);
/// Lets all this process's threads run on `cpus` too.
void spread_to_cpus(const std::vector<int>& cpus);

/// Replaces this process's name and command line, as `ps` and `pkill` see them.
void rename_process(const char* name);

}  // namespace wattline
