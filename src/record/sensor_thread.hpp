#pragma once

#include <atomic>
#include <limits>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "record/doorbell.hpp"
#include "sensors/sensor.hpp"

namespace wattline {

inline constexpr Nanos never = std::numeric_limits<Nanos>::max();

/// The next multiple of `period`. Threads that keep to these wake together, which costs the CPU less.
constexpr Nanos next_multiple(Nanos after, Nanos period) {
  return (after / period + 1) * period;
}

/// Reads one sensor on a thread of its own. The thread shares ownership, so a read that never returns can be
/// left behind.
class SensorThread {
 public:
  using Channels = std::shared_ptr<const std::vector<Channel>>;

  /// With the bell of a `SharedThread`, it leaves the scheduled reads to that while they are quick.
  static std::shared_ptr<SensorThread> start(std::unique_ptr<Sensor> sensor, Nanos interval,
                                             Channels channels, std::shared_ptr<Doorbell> shared_bell = {});
  SensorThread(std::unique_ptr<Sensor> sensor, Nanos interval, Channels channels,
               std::shared_ptr<Doorbell> shared_bell);

  void follow_process(pid_t process) { sensor_->follow_process(process); }
  /// Asks for a read now, off the schedule.
  void hurry() { bell_.ring(); }
  /// Asks for a read now, and for more until each energy counter has moved again. Then the thread ends.
  void wind_down();

  bool is_shared() const { return shared_; }
  Nanos period() const { return period_; }
  Nanos due() const { return due_; }
  /// Reads on the calling thread, unless the sensor's own is in charge.
  void read_if_shared();
  /// Puts its own thread in charge until it has proved quick again.
  void stop_sharing();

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
  void judge(Nanos cost);
  void await_counters();

  std::unique_ptr<Sensor> sensor_;
  Nanos interval_;
  Channels channels_;
  std::shared_ptr<Doorbell> shared_bell_;

  std::mutex turn_;  ///< Held by the thread that reads. It guards the next two.
  std::vector<Sample> latest_;
  int quick_reads_needed_ = 3;

  Doorbell bell_;
  std::atomic<int> quick_reads_ = 0;  ///< In a row.
  std::atomic<bool> shared_ = false;
  std::atomic<Nanos> period_ = 0;
  std::atomic<Nanos> due_ = 0;
  std::atomic<bool> winding_down_ = false;
  std::atomic<bool> ended_ = false;
  std::atomic<Nanos> reading_since_ = 0;
  std::atomic<Nanos> last_read_began_ = 0;

  mutable std::mutex mutex_;
  std::vector<Sample> samples_;
  std::vector<ChannelIndex> read_channels_;
};

}  // namespace wattline
