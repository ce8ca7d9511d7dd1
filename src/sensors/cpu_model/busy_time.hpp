#pragma once

#include <sys/types.h>

#include <memory>
#include <optional>

#include "base/time.hpp"

namespace wattline {

/// A count of CPU time, summed over CPUs.
class BusyTime {
 public:
  virtual ~BusyTime() = default;

  /// From an arbitrary start. Nothing, with errno set, on failure.
  virtual std::optional<Nanos> read() = 0;
  /// Reading sooner than this brings no news, or costs too much.
  virtual Nanos shortest_interval() const = 0;
  /// Safe to call from any thread.
  virtual void follow_process(pid_t /*process*/) {}
};

/// Of everything on the node.
std::unique_ptr<BusyTime> node_busy_time();

/// Of the followed processes and their descendants.
std::unique_ptr<BusyTime> followed_busy_time();

}  // namespace wattline
