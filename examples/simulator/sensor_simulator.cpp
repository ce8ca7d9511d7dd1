#include "simulator/sensor_simulator.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace wattline::simulator {
namespace {

constexpr double warming_time_s = 15;
constexpr double hottest_w = 400;

/// The cumulative energy that a first-order lag lets through, read at rising times.
class LaggedEnergy {
 public:
  LaggedEnergy(const Workload& workload, double lag_s)
      : workload_(workload), lag_s_(lag_s), lagged_w_(workload.idle_w) {}

  double at(double time) {
    while (now_ < time) {
      while (next_ < workload_.launches.size() && workload_.launches[next_].end <= now_) ++next_;
      double watts = workload_.idle_w;
      double until = time;
      if (next_ < workload_.launches.size()) {
        const Launch& launch = workload_.launches[next_];
        if (launch.start <= now_) watts = launch.watts;
        until = std::min(time, launch.start <= now_ ? launch.end : launch.start);
      }
      const double faded = lag_s_ > 0 ? -std::expm1((now_ - until) / lag_s_) : 1;
      joules_ += watts * (until - now_) + (lagged_w_ - watts) * lag_s_ * faded;
      lagged_w_ += (watts - lagged_w_) * faded;
      now_ = until;
    }
    return joules_;
  }

 private:
  const Workload& workload_;
  double lag_s_;
  double lagged_w_;
  double now_ = -10;
  double joules_ = 0;
  std::size_t next_ = 0;
};

/// Running sums of weights, a few of which dominate.
std::vector<double> random_mix(std::size_t kernels, Random& random) {
  std::vector<double> sums(kernels);
  double sum = 0;
  for (double& value : sums) value = sum += std::pow(random.uniform(0, 1), 3) + 0.01;
  return sums;
}

}  // namespace

double Random::uniform(double low, double high) {
  return low + (high - low) * std::ldexp(static_cast<double>(engine_() >> 11U), -53);
}

double Random::normal() {
  const double radius = std::sqrt(-2 * std::log(1 - uniform(0, 1)));
  return radius * std::cos(uniform(0, 2 * std::numbers::pi));
}

std::vector<double> Workload::joules_by_kernel() const {
  std::vector<double> joules(kernels);
  for (const Launch& launch : launches) joules[launch.kernel] += launch.watts * (launch.end - launch.start);
  return joules;
}

Workload simulate_workload(const WorkloadOptions& options, Random& random) {
  Workload workload{options.kernels, options.seconds, 60, {}};
  std::vector<double> lengths(options.kernels);
  std::vector<double> watts(options.kernels);
  for (std::size_t kernel = 0; kernel < options.kernels; ++kernel) {
    lengths[kernel] =
        options.shortest_s * std::pow(options.longest_s / options.shortest_s, random.uniform(0, 1));
    watts[kernel] = random.uniform(120, hottest_w);
  }

  std::vector<double> mix;
  double mix_ends = 0;
  double warmth = 0;
  for (double time = 1; options.kernels > 0 && time < options.seconds - 1;) {
    std::size_t kernel = workload.launches.size() % options.kernels;
    if (options.mix_lasts_s > 0) {
      if (time >= mix_ends) {
        mix = random_mix(options.kernels, random);
        mix_ends = time + options.mix_lasts_s * random.uniform(0.5, 1.5);
      }
      kernel = std::ranges::upper_bound(mix, random.uniform(0, mix.back())) - mix.begin();
    }
    const double length = lengths[kernel] * random.uniform(0.95, 1.05);
    const double power = watts[kernel] * (1 + options.launch_variation * random.normal()) *
                         (1 + options.thermal_drift * warmth);
    workload.launches.push_back({kernel, time, time + length, power});
    const double pause =
        random.uniform(0, 1) < options.pause_chance ? lengths[kernel] * random.uniform(0, 2) : 0;
    warmth += (power / hottest_w * length - warmth * (length + pause)) / warming_time_s;
    time += length + pause;
  }
  return workload;
}

std::vector<Poll> simulate_sensor(const Workload& workload, const SensorOptions& options, Random& random) {
  LaggedEnergy to_end(workload, options.lag_s);
  LaggedEnergy to_start(workload, options.lag_s);
  double refresh = -options.period_s * random.uniform(1, 2);
  double counter_noise_j = 0;
  double value = 0;

  std::vector<Poll> polls;
  for (std::int64_t tick = 0; static_cast<double>(tick) * options.poll_s <= workload.seconds; ++tick) {
    const double time = static_cast<double>(tick) * options.poll_s + random.uniform(0, options.poll_jitter_s);
    while (refresh + options.period_s <= time) {
      refresh += options.period_s;
      const double seen = refresh - options.delay_s;
      const double noise = options.noise_w * random.normal();
      counter_noise_j += noise * options.period_s;
      value = options.is_counter
                  ? to_end.at(seen) + counter_noise_j
                  : (to_end.at(seen) - to_start.at(seen - options.window_s)) / options.window_s + noise;
      value = std::round(value / options.quantum) * options.quantum;
    }
    if (random.uniform(0, 1) >= options.missed_polls) polls.push_back({time, value});
  }
  return polls;
}

std::string kernel_name(std::size_t kernel) {
  return "simulated_kernel_" + std::to_string(kernel);
}

}  // namespace wattline::simulator
