#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "sensors/sensor.hpp"

namespace wattline {

/// The next multiple of `period`. Threads that keep to these wake together, which costs the CPU less.
constexpr Nanos next_multiple(Nanos after, Nanos period) {
  return (after / period + 1) * period;
}

/// Reads one sensor on a thread of its own. The thread shares ownership, so a read that never returns can be
/// left behind.
class SensorThread {
 public:
  using Channels = std::shared_ptr<const std::vector<Channel>>;

  static std::shared_ptr<SensorThread> start(std::unique_ptr<Sensor> sensor, Nanos interval,
                                             Channels channels);
  SensorThread(std::unique_ptr<Sensor> sensor, Nanos interval, Channels channels);

  void follow_process(pid_t process) { sensor_->follow_process(process); }
  /// Asks for a read now, off the schedule.
  void hurry();
  /// Asks for a read now, and for more until each energy counter has moved again. Then the thread ends.
  void wind_down();

  /// Whether a read that began at or after `time` has returned.
  bool has_read_since(Nanos time) const { return last_read_began_ >= time; }
  /// When the read in progress began.
  std::optional<Nanos> reading_since() const;
  bool ended() const { return ended_; }

  std::vector<Sample> take_samples();
  /// The channels of its last read.
  std::vector<ChannelIndex> channels() const;

 private:
  void run();
  void read();
  void await_counters();
  void sleep_until(Nanos deadline, std::uint32_t calls_seen);

  std::unique_ptr<Sensor> sensor_;
  Nanos interval_;
  Channels channels_;
  std::vector<Sample> latest_;  ///< The thread's own.

  std::atomic<std::uint32_t> calls_ = 0;  ///< A futex, raised to wake the thread.
  std::atomic<bool> winding_down_ = false;
  std::atomic<bool> ended_ = false;
  std::atomic<Nanos> reading_since_ = 0;
  std::atomic<Nanos> last_read_began_ = 0;

  mutable std::mutex mutex_;
  std::vector<Sample> samples_;
  std::vector<ChannelIndex> read_channels_;
};

}  // namespace wattline
