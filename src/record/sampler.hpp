#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "record/sensor_thread.hpp"
#include "record/shared_thread.hpp"
#include "store/node_encoder.hpp"

namespace wattline {

/// Samples every sensor from construction on, and passes the readings to the encoder when asked.
class Sampler {
 public:
  /// A read that takes longer is not waited for, at the start or at the end of a run.
  static constexpr Nanos longest_wait = second;

  Sampler(NodeEncoder& encoder, std::vector<std::unique_ptr<Sensor>> sensors, std::vector<Channel> channels,
          Nanos interval);
  Sampler(const Sampler&) = delete;
  Sampler& operator=(const Sampler&) = delete;
  ~Sampler();

  /// A sensor that hangs on the shared thread delays the others until the next call of this.
  void watch() { shared_->replace_if_stalled(); }
  /// Samples one more sensor. `channels` are all the node's, including this one's.
  void add(std::unique_ptr<Sensor> sensor, std::vector<Channel> channels);
  void follow_process(pid_t process);
  /// Asks every sensor for a reading now, and gives the time to pass to `has_answered`.
  Nanos request_readings();
  /// Whether each sensor has been read since the request, or has been waited for long enough.
  bool has_answered(Nanos request) const;

  void store_samples();
  /// Takes the last readings and stores them. A sensor that does not answer is abandoned, with a warning.
  void finish();

 private:
  void abandon(const SensorThread& thread);

  NodeEncoder& encoder_;
  Nanos interval_;
  SensorThread::Channels channels_;
  std::vector<std::shared_ptr<SensorThread>> threads_;
  std::optional<SharedThread> shared_;
};

}  // namespace wattline
