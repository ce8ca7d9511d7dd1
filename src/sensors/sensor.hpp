#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "model/channel.hpp"

namespace wattline {

/// One read of one channel.
struct Sample {
  ChannelIndex channel = 0;
  Nanos time = 0;  ///< On `monotonic_now`'s clock.
  std::int64_t raw = 0;
  std::string failure;  ///< Why there is no value; empty for a successful read.
};

/// Channels that are read together. A read may be slow or hang, so no sensor waits on another's.
/// One thread at a time calls a sensor; different sensors are called concurrently.
class Sensor {
 public:
  virtual ~Sensor() = default;

  /// How often to read, given the user's wish: sooner if a counter could wrap unseen, later for slow-moving
  /// or costly values. The answer may change after each read.
  virtual Nanos interval(Nanos requested) const { return requested; }

  /// Appends a sample, or a failure, for each channel; slow-moving ones may sit some reads out. Never
  /// throws for a failed read.
  virtual void read(std::vector<Sample>& samples) = 0;

  /// Names a process of the job, for sensors that measure processes. Unlike `read`, any thread may call it
  /// at any time.
  virtual void follow_process(pid_t /*process*/) {}
};

}  // namespace wattline
