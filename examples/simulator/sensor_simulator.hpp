#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

// A seeded simulation of a GPU and its power sensor, for tests, benchmarks and the example. Nothing here is
// measured. It shares no code with the fit, so that the two cannot agree by sharing a mistake.
namespace wattline::simulator {

/// The same numbers with every standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  double uniform(double low, double high);
  double normal();

 private:
  std::mt19937_64 engine_;
};

struct Launch {
  std::size_t kernel = 0;
  double start = 0;
  double end = 0;
  double watts = 0;  ///< Of the whole device, during this launch.
};

/// True power: launches one after another, and idle between them.
struct Workload {
  std::size_t kernels = 0;
  double seconds = 0;
  double idle_w = 0;
  std::vector<Launch> launches;

  std::vector<double> joules_by_kernel() const;
};

struct WorkloadOptions {
  std::size_t kernels = 6;
  double seconds = 60;  ///< With an idle second at each end.
  double shortest_s = 0.002;
  double longest_s = 0.040;
  double mix_lasts_s =
      2;  ///< The kernels' proportions change about this often; zero runs them in a fixed cycle.
  double pause_chance = 0.05;
  double launch_variation = 0.03;  ///< The standard deviation of power from launch to launch, as a fraction.
  double thermal_drift = 0.05;     ///< How much more a fully warm device draws, as a fraction.
};

Workload simulate_workload(const WorkloadOptions& options, Random& random);

struct SensorOptions {
  bool is_counter = false;
  double period_s = 0.1;
  double window_s = 0.025;  ///< Of a gauge.
  double lag_s = 0;
  double delay_s = 0;
  double noise_w = 1.5;
  double quantum = 0.01;  ///< In watts or joules.
  double poll_s = 0.01;
  double poll_jitter_s = 0.002;
  double missed_polls = 0.02;  ///< The chance of each.
};

struct Poll {
  double time = 0;
  double value = 0;  ///< Watts, or cumulative joules.
};

std::vector<Poll> simulate_sensor(const Workload& workload, const SensorOptions& options, Random& random);

std::string kernel_name(std::size_t kernel);

}  // namespace wattline::simulator
