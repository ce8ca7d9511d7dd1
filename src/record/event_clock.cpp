#include "record/event_clock.hpp"

#include <limits>

#include "base/files.hpp"
#include "base/text.hpp"

namespace wattline {
namespace {

/// Takes the tightest of a few tries, since an interrupt between two reads would skew the pair.
template <typename Read>
void add_pair(NodeEncoder& encoder, Clock clock, Read read) {
  Nanos tightest = std::numeric_limits<Nanos>::max();
  Nanos time = 0;
  std::int64_t ticks = 0;
  for (int attempt = 0; attempt < 4; ++attempt) {
    const Nanos before = monotonic_now();
    const auto reading = static_cast<std::int64_t>(read());
    const Nanos width = monotonic_now() - before;
    if (width >= tightest) continue;
    tightest = width;
    time = before + width / 2;
    ticks = reading;
  }
  encoder.add_clock_pair(clock, ticks, time);
}

}  // namespace

wire::TickSource choose_tick_source(const std::filesystem::path& sysroot) {
  const std::filesystem::path file = "sys/devices/system/clocksource/clocksource0/current_clocksource";
  auto name = read_file(sysroot / file);
  if (!name) name = read_file("/" / file);
  const bool trusted = name && trim(*name) == wire::cpu_counter_clocksource;
  return trusted ? wire::TickSource::cpu_counter : wire::TickSource::monotonic;
}

Clock stored_clock(wire::TickSource source) {
  return source == wire::TickSource::cpu_counter ? Clock::cpu_ticks : Clock::monotonic;
}

void add_clock_pairs(NodeEncoder& encoder, wire::TickSource source) {
  add_pair(encoder, Clock::unix_time, unix_now);
  if (source == wire::TickSource::cpu_counter) {
    add_pair(encoder, Clock::cpu_ticks, [source] { return wire::read_ticks(source); });
  }
}

}  // namespace wattline
