#pragma once

#include <cstdint>
#include <filesystem>

#include "store/node_encoder.hpp"
#include "wire/ticks.hpp"

namespace wattline {

/// The CPU's counter where the kernel itself keeps time with it, else the monotonic clock.
wire::TickSource choose_tick_source(const std::filesystem::path& sysroot);

Clock stored_clock(wire::TickSource source);

/// Stores what the wall clock and the probes' clock read now.
void add_clock_pairs(NodeEncoder& encoder, wire::TickSource source);

}  // namespace wattline
