#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/environment.hpp"
#include "base/time.hpp"
#include "model/events.hpp"
#include "model/inventory.hpp"
#include "model/warning.hpp"

namespace wattline {

/// What a reader needs, years later, to know what was recorded and where.
struct Provenance {
  std::string node;                  ///< The host name; empty where an imported file gives none.
  std::string step;                  ///< One launch within a run: a Slurm step, or a repeat.
  std::vector<std::string> command;  ///< Empty for a recording of the sensors alone.
  Environment environment;           ///< Allow-listed variables only.
  Properties properties;             ///< Such as "kernel", "cpu_model" and "wattline_version".
};

/// All that is known of one node during one step, from a run folder or from another tool's file.
struct Recording {
  Provenance provenance;
  Inventory inventory;
  Timeline timeline;

  /// When the program started and ended. Readings outside only serve to interpolate its edges.
  std::optional<Nanos> start;
  std::optional<Nanos> end;
  /// Add this to a time to get Unix time. Unset where the input has no dates.
  std::optional<Nanos> unix_offset;
  /// False for a counter that was logged without times. Its readings are then merely in order.
  bool timed = true;

  std::optional<int> exit_status;  ///< As a shell gives it: 128 plus the signal for a killed program.
  bool complete = true;            ///< False where the input was cut short or is still being written.
  std::uint64_t dropped_events = 0;
  Warnings warnings;
};

/// The program's start, else the first reading. Times that users give and see count from here.
std::optional<Nanos> start_of(const Recording& recording);

}  // namespace wattline
