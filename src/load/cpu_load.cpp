#include <sched.h>

#include <array>
#include <atomic>
#include <limits>
#include <thread>
#include <vector>

#include "load/load.hpp"

namespace wattline {
namespace {

int usable_cpus() {
  cpu_set_t cpus;
  if (::sched_getaffinity(0, sizeof cpus, &cpus) == 0) return CPU_COUNT(&cpus);
  return static_cast<int>(std::thread::hardware_concurrency());
}

/// The same bounded but never settling iteration as the GPU's kernel.
void spin_until(Nanos end) {
  std::array<double, 8> values{0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8};
  while (monotonic_now() < end) {
    for (int round = 0; round < 1000; ++round) {
      for (double& value : values) value = value * value - 1.9;
    }
  }
  for (const double value : values) [[maybe_unused]]
    const volatile double kept = value;
}

class CpuLoad final : public Load {
 public:
  CpuLoad() {
    // The caller spins too.
    for (int helpers = usable_cpus() - 2; helpers > 0; --helpers) helpers_.emplace_back([this] { help(); });
  }
  ~CpuLoad() override { announce(dismissed); }

  Interval burst(Nanos length) override {
    const Nanos start = monotonic_now();
    announce(start + length);
    spin_until(start + length);
    return {start, monotonic_now()};
  }

 private:
  static constexpr Nanos dismissed = std::numeric_limits<Nanos>::min();

  void announce(Nanos end) {
    end_ = end;
    end_.notify_all();
  }

  void help() const {
    for (Nanos end = end_; end != dismissed; end = end_) {
      spin_until(end);
      end_.wait(end);
    }
  }

  std::atomic<Nanos> end_ = 0;
  std::vector<std::jthread> helpers_;
};

}  // namespace

std::unique_ptr<Load> make_cpu_load() {
  return std::make_unique<CpuLoad>();
}

}  // namespace wattline
