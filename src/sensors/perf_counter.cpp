#include "sensors/perf_counter.hpp"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

namespace wattline {
namespace {

UniqueFd open_event(perf_event_attr& event, pid_t process, int cpu) {
  event.size = sizeof event;
  return UniqueFd(
      static_cast<int>(::syscall(SYS_perf_event_open, &event, process, cpu, -1, PERF_FLAG_FD_CLOEXEC)));
}

}  // namespace

std::optional<PerfCounter> PerfCounter::on_cpu(std::uint32_t pmu_type, std::uint64_t event, int cpu) {
  perf_event_attr attributes{};
  attributes.type = pmu_type;
  attributes.config = event;
  UniqueFd opened = open_event(attributes, -1, cpu);
  return opened ? std::optional(PerfCounter(std::move(opened))) : std::nullopt;
}

std::optional<PerfCounter> PerfCounter::task_clock(pid_t process) {
  perf_event_attr attributes{};
  attributes.type = PERF_TYPE_SOFTWARE;
  attributes.config = PERF_COUNT_SW_TASK_CLOCK;
  attributes.inherit = 1;
  // Unprivileged users must ask for this. It filters samples only: the count still includes system time.
  attributes.exclude_kernel = 1;
  attributes.exclude_hv = 1;
  UniqueFd opened = open_event(attributes, process, -1);
  return opened ? std::optional(PerfCounter(std::move(opened))) : std::nullopt;
}

std::optional<std::int64_t> PerfCounter::read() const {
  std::int64_t count = 0;
  const ssize_t size = ::read(event_.get(), &count, sizeof count);
  if (size == sizeof count) return count;
  if (size >= 0) errno = ENODATA;
  return std::nullopt;
}

}  // namespace wattline
