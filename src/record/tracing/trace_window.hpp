#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "record/tracing/trace_options.hpp"
#include "wire/ticks.hpp"

namespace wattline {

/// The stretch of time whose events are kept, on the monotonic clock and in the probes' ticks.
class TraceWindow {
 public:
  TraceWindow(const TraceOptions& options, wire::TickSource tick_source);

  /// Places the window; later calls do nothing.
  void note_program_start(Nanos time);
  /// Ends the window now, unless it has ended.
  void close();
  /// Sharpens the ticks of the edges that still lie ahead. Call it before each drain.
  void refresh();

  bool starts_late() const { return options_.from.has_value(); }
  std::optional<Nanos> from() const { return from_.time; }
  std::optional<Nanos> until() const { return until_.time; }
  bool has_ended() const { return until_.passed; }
  std::uint64_t from_ticks() const { return starts_late() ? from_.ticks : 0; }
  std::uint64_t until_ticks() const { return until_.ticks; }

 private:
  struct Edge {
    std::optional<Nanos> time;
    std::uint64_t ticks = std::numeric_limits<std::uint64_t>::max();
    bool passed = false;
  };

  TraceOptions options_;
  wire::TickSource tick_source_;
  Nanos first_time_ = monotonic_now();
  std::uint64_t first_ticks_ = wire::read_ticks(tick_source_);
  bool placed_ = false;
  Edge from_;
  Edge until_;
};

}  // namespace wattline
