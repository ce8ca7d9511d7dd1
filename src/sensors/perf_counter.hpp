#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>

#include "base/files.hpp"

namespace wattline {

/// A running 64-bit counter of perf_event_open(2). Each function gives nothing, with errno set, on failure.
class PerfCounter {
 public:
  /// An event of everything on one CPU.
  static std::optional<PerfCounter> on_cpu(std::uint32_t pmu_type, std::uint64_t event, int cpu);
  /// The nanoseconds of CPU time of a process, and of the threads and processes that it starts from now on.
  static std::optional<PerfCounter> task_clock(pid_t process);

  std::optional<std::int64_t> read() const;

 private:
  explicit PerfCounter(UniqueFd event) : event_(std::move(event)) {}

  UniqueFd event_;
};

}  // namespace wattline
