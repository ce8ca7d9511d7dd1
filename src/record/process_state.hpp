#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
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

/// Replaces this process's name and command line, as `ps` and `pkill` see them.
void rename_process(const char* name);

}  // namespace wattline
