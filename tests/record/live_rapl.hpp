#pragma once

#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cmath>
#include <map>
#include <mutex>
#include <thread>

#include "base/files.hpp"
#include "base/formatted.hpp"
#include "base/time.hpp"
#include "support/scratch.hpp"

namespace wattline::test {

/// A powercap tree that is rewritten as time passes. Every counter wraps about once a second.
class LiveRapl {
 public:
  explicit LiveRapl(const Scratch& scratch) {
    const std::filesystem::path zones = "root/sys/devices/virtual/powercap";
    const auto listing = scratch / "root/sys/class/powercap";
    create_directories(listing);
    const auto add = [&](const std::filesystem::path& folder, const std::string& name, double share) {
      const auto range_uj = std::llround(mean_w * share * 1e6);
      scratch.write(zones / folder / "name", name + "\n");
      scratch.write(zones / folder / "max_energy_range_uj", formatted("{}\n", range_uj));
      counters_.push_back(
          {UniqueFd(::open(scratch.write(zones / folder / "energy_uj", "0\n").c_str(), O_WRONLY | O_CLOEXEC)),
           share, range_uj});
      create_directory_symlink(scratch / zones / folder, listing / folder.filename());
    };
    // The package and the memory make up the total. The cores lie inside the package, MMIO repeats it, and
    // psys covers everything.
    add("intel-rapl/intel-rapl:0", "package-0", 0.8);
    add("intel-rapl/intel-rapl:0/intel-rapl:0:0", "core", 0.5);
    add("intel-rapl/intel-rapl:0/intel-rapl:0:1", "dram", 0.2);
    add("intel-rapl/intel-rapl:1", "psys", 1.3);
    add("intel-rapl-mmio/intel-rapl-mmio:0", "package-0", 0.8);
    update();
    thread_ = std::jthread([this](const std::stop_token& stop) {
      while (!stop.stop_requested() && ::usleep(1000) == 0) update();
    });
  }

  /// What the counters showed, which on a loaded machine lags behind the formula.
  double joules_between(Nanos start, Nanos end) const {
    const std::lock_guard lock(mutex_);
    return std::prev(shown_.upper_bound(end))->second - std::prev(shown_.upper_bound(start))->second;
  }

 private:
  static constexpr double mean_w = 100;

  struct Counter {
    UniqueFd file;
    double share = 0;
    long long range_uj = 0;
  };

  void update() {
    // Power swings by half over four seconds, so that a split by time would be wrong.
    const double time = to_seconds(monotonic_now() - origin_);
    const double joules = mean_w * (time + (1 - std::cos(time * M_PI / 2)) / M_PI);
    for (const Counter& counter : counters_) {
      const std::string text =
          formatted("{:<12}\n", std::llround(joules * counter.share * 1e6) % counter.range_uj);
      EXPECT_EQ(::pwrite(counter.file.get(), text.data(), text.size(), 0), std::ssize(text));
    }
    const std::lock_guard lock(mutex_);
    shown_[monotonic_now()] = joules;
  }

  Nanos origin_ = monotonic_now();
  std::vector<Counter> counters_;
  mutable std::mutex mutex_;
  std::map<Nanos, double> shown_;
  std::jthread thread_;
};

}  // namespace wattline::test
