#include "record/memory/memory_limits.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/formatted.hpp"
#include "base/text.hpp"

namespace wattline {
namespace {

namespace fs = std::filesystem;

/// The first of the files that holds a number. Version 2 of control groups is named first, then version 1.
std::optional<std::int64_t> number_in(const fs::path& folder, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const auto number = parse_integer(read_file(folder / name).value_or(""))) return number;
  }
  return std::nullopt;
}

/// The number after `key` on the line that starts with it.
std::optional<std::int64_t> field_in(const fs::path& file, std::string_view key) {
  const std::string text = read_file(file).value_or("");
  for (const std::string_view line : split(text, '\n')) {
    if (!line.starts_with(key)) continue;
    const std::string_view rest = trim(line.substr(key.size()));
    return parse_integer(rest.substr(0, rest.find(' ')));
  }
  return std::nullopt;
}

fs::path folder_of(const std::string& group, const fs::path& sysroot) {
  return sysroot / "sys/fs/cgroup" / fs::path(group).relative_path();
}

std::optional<std::int64_t> limit_of(const fs::path& folder) {
  return number_in(folder, {"memory.max", "memory.limit_in_bytes"});
}

fs::path own_group_of(pid_t process) {
  const std::string text = read_file(formatted("/proc/{}/cgroup", process)).value_or("");
  fs::path group = "/";
  for (const std::string_view line : split(text, '\n')) {
    const auto parts = split(line, ':');
    if (parts.size() < 3) continue;
    const std::string path(line.substr(parts[0].size() + parts[1].size() + 2));
    if (std::ranges::count(split(parts[1], ','), "memory") > 0) return "/memory" + path;
    if (parts[1].empty()) group = path;
  }
  return group;
}

}  // namespace

std::optional<std::int64_t> physical_memory_bytes() {
  const auto kibibytes = field_in("/proc/meminfo", "MemTotal:");
  return kibibytes ? std::optional(*kibibytes * 1024) : std::nullopt;
}

std::optional<Level> resident_size_of(pid_t process) {
  const fs::path status = formatted("/proc/{}/status", process);
  const auto now = field_in(status, "VmRSS:");
  const auto peak = field_in(status, "VmHWM:");
  if (!now || !peak) return std::nullopt;
  return Level{*now * 1024, *peak * 1024};
}

std::string binding_group_of(pid_t process, const fs::path& sysroot) {
  std::string binding;
  std::int64_t least = physical_memory_bytes().value_or(INT64_MAX) - 1;
  // Of equal limits the outermost binds, since it holds the most.
  for (fs::path group = own_group_of(process);; group = group.parent_path()) {
    if (const auto limit = limit_of(folder_of(group, sysroot)); limit && *limit <= least) {
      least = *limit;
      binding = group;
    }
    if (!group.has_relative_path()) return binding;
  }
}

std::optional<MemoryLimit> read_memory_limit(const std::string& group, const fs::path& sysroot) {
  if (group.empty()) {
    const auto total = physical_memory_bytes();
    const auto available = field_in("/proc/meminfo", "MemAvailable:");
    if (!total || !available) return std::nullopt;
    return MemoryLimit{monotonic_now(), group,
                       *total,          *total - *available * 1024,
                       std::nullopt,    field_in("/proc/vmstat", "oom_kill ")};
  }
  const fs::path folder = folder_of(group, sysroot);
  const auto limit = limit_of(folder);
  const auto usage = number_in(folder, {"memory.current", "memory.usage_in_bytes"});
  if (!limit || !usage) return std::nullopt;
  const auto kills = field_in(folder / "memory.events", "oom_kill ");
  return MemoryLimit{monotonic_now(),
                     group,
                     *limit,
                     *usage,
                     number_in(folder, {"memory.peak", "memory.max_usage_in_bytes"}),
                     kills ? kills : field_in(folder / "memory.oom_control", "oom_kill ")};
}

}  // namespace wattline
