#pragma once

#include <cstdint>
#include <ctime>

namespace wattline::wire {

/// The clock that stamps events. The recorder chooses it for all probes.
enum class TickSource : std::uint32_t {
  monotonic = 0,    ///< CLOCK_MONOTONIC in nanoseconds.
  cpu_counter = 1,  ///< The TSC, or Arm's virtual counter, at under half the cost.
};

/// The kernel's name for the CPU's counter. It keeps time with it only if it is steady and equal on all
/// cores.
#if defined(__x86_64__)
inline constexpr const char* cpu_counter_clocksource = "tsc";
#elif defined(__aarch64__)
inline constexpr const char* cpu_counter_clocksource = "arch_sys_counter";
#else
inline constexpr const char* cpu_counter_clocksource = "(none)";
#endif

inline std::uint64_t read_ticks([[maybe_unused]] TickSource source) {
#if defined(__x86_64__)
  if (source == TickSource::cpu_counter) return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
  if (source == TickSource::cpu_counter) {
    std::uint64_t ticks = 0;
    asm volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
  }
#endif
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<std::uint64_t>(now.tv_sec) * 1'000'000'000 + now.tv_nsec;
}

/// At most a millisecond, and not much less.
inline std::uint64_t ticks_in_a_millisecond([[maybe_unused]] TickSource source) {
#if defined(__aarch64__)
  if (source == TickSource::cpu_counter) {
    std::uint64_t hertz = 0;
    asm volatile("mrs %0, cntfrq_el0" : "=r"(hertz));
    return hertz / 1000;
  }
#endif
  // The TSC does not tell its rate, which is 1 GHz or more.
  return 1'000'000;
}

}  // namespace wattline::wire
