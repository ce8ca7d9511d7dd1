#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>

#include "model/memory.hpp"

namespace wattline {

/// The path, below /sys/fs/cgroup, of the group around a process that has the least limit. Empty where no
/// group allows less than the node has.
std::string binding_group_of(pid_t process, const std::filesystem::path& sysroot);

/// `oom_kills` counts from the group's own start. Unset once the group is gone.
std::optional<MemoryLimit> read_memory_limit(const std::string& group, const std::filesystem::path& sysroot);

/// Unset once the process has ended.
std::optional<Level> resident_size_of(pid_t process);

std::optional<std::int64_t> physical_memory_bytes();

}  // namespace wattline
