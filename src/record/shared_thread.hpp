#pragma once

#include <memory>
#include <vector>

#include "record/doorbell.hpp"
#include "record/sensor_thread.hpp"

namespace wattline {

/// Reads all the sensors that have proved quick in one wake-up, since waking costs more than such a read.
class SharedThread {
 public:
  using Sensors = std::vector<std::shared_ptr<SensorThread>>;

  /// `bell` is the one that the sensors were started with.
  SharedThread(Sensors sensors, std::shared_ptr<Doorbell> bell);
  SharedThread(const SharedThread&) = delete;
  SharedThread& operator=(const SharedThread&) = delete;
  ~SharedThread();

  /// To be called often. If a read is holding up the others, leaves the thread to it and starts afresh.
  void replace_if_stalled();

 private:
  class Worker;

  void start();

  Sensors sensors_;
  std::shared_ptr<Doorbell> bell_;
  std::shared_ptr<Worker> worker_;
};

}  // namespace wattline
