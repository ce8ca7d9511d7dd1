#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "base/time.hpp"
#include "sensors/nvml/gpu.hpp"

namespace wattline::gpu_check {

/// What NVML said while a command ran. Times are Unix times.
struct Testimony {
  struct Point {
    Nanos time = 0;
    double joules = 0;
  };

  std::vector<Point> counter;  ///< Where it changed. Empty for a GPU without one.
  std::vector<Point> gauge;    ///< The running integral of the power.
  std::optional<unsigned> processes_before;
  std::optional<unsigned> most_processes;
};

/// Throws `Error` unless the curve spans the interval.
double joules_in(const std::vector<Testimony::Point>& curve, Interval interval);

/// Watches one GPU through NVML, using none of wattline's sampling, storage or analysis.
class Witness {
 public:
  /// `scope` is that of the power which the counter should match.
  Witness(unsigned index, nvml::Scope scope);
  Witness(const Witness&) = delete;
  Witness& operator=(const Witness&) = delete;
  ~Witness();

  Testimony finish();

 private:
  void observe();
  std::optional<unsigned> compute_processes() const;

  nvml::Gpu gpu_;
  nvml::Scope scope_;
  nvml::Function<nvml::Handle, unsigned*, void*> list_processes_;
  Testimony testimony_;
  std::atomic<bool> done_ = false;
  std::thread thread_;
};

}  // namespace wattline::gpu_check
