// libFuzzer takes only clang's coverage marks, but reads any counters that lie in a section of this name.
#include <cstddef>
#include <cstdint>

namespace {

[[gnu::section("__libfuzzer_extra_counters"), gnu::used]] std::uint8_t counters[std::size_t{1} << 18U];

}  // namespace

// The linker sends GCC's call at the start of each block here.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the linker gives the name.
extern "C" [[gnu::no_sanitize("address", "undefined")]] void __wrap___sanitizer_cov_trace_pc() {
  // Counted from the counters, so that the program's load address makes no difference.
  const auto block = reinterpret_cast<std::uintptr_t>(__builtin_return_address(0)) -
                     reinterpret_cast<std::uintptr_t>(counters);
  std::uint8_t& count = counters[(block * 0x9e3779b97f4a7c15) >> 46U];
  if (count < UINT8_MAX) ++count;
}
