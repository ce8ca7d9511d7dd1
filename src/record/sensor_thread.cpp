#include "record/sensor_thread.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <exception>
#include <thread>
#include <utility>

namespace wattline {
namespace {

/// How long an energy counter gets to show the program's last joules.
Nanos allowance_for(const Channel& channel) {
  constexpr Nanos longest = 250 * millisecond;
  return std::clamp(channel.model.update_period.value_or(longest) * 3 / 2, 20 * millisecond, longest);
}

}  // namespace

std::shared_ptr<SensorThread> SensorThread::start(std::unique_ptr<Sensor> sensor, Nanos interval,
                                                  Channels channels) {
  auto shared = std::make_shared<SensorThread>(std::move(sensor), interval, std::move(channels));
  std::thread([shared] { shared->run(); }).detach();
  return shared;
}

SensorThread::SensorThread(std::unique_ptr<Sensor> sensor, Nanos interval, Channels channels)
    : sensor_(std::move(sensor)), interval_(interval), channels_(std::move(channels)) {}

void SensorThread::hurry() {
  ++calls_;
  ::syscall(SYS_futex, &calls_, FUTEX_WAKE_PRIVATE, 1);
}

void SensorThread::wind_down() {
  winding_down_ = true;
  hurry();
}

std::optional<Nanos> SensorThread::reading_since() const {
  const Nanos since = reading_since_;
  return since != 0 ? std::optional(since) : std::nullopt;
}

std::vector<Sample> SensorThread::take_samples() {
  const std::lock_guard lock(mutex_);
  return std::exchange(samples_, {});
}

std::vector<ChannelIndex> SensorThread::channels() const {
  const std::lock_guard lock(mutex_);
  return read_channels_;
}

void SensorThread::run() {
  while (true) {
    const std::uint32_t calls_seen = calls_;
    if (winding_down_) break;
    read();
    // Deadlines that a slow read has missed are skipped, not made up for.
    const Nanos period = std::max(microsecond, sensor_->interval(interval_));
    sleep_until(next_multiple(monotonic_now(), period), calls_seen);
  }
  read();
  await_counters();
  ended_ = true;
}

void SensorThread::read() {
  const Nanos began = monotonic_now();
  reading_since_ = began;
  latest_.clear();
  try {
    sensor_->read(latest_);
  } catch (const std::exception& error) {
    latest_.clear();
    for (const ChannelIndex channel : channels()) latest_.push_back({channel, began, 0, error.what()});
  }
  {
    const std::lock_guard lock(mutex_);
    samples_.insert(samples_.end(), latest_.begin(), latest_.end());
    read_channels_.clear();
    for (const Sample& sample : latest_) read_channels_.push_back(sample.channel);
  }
  last_read_began_ = began;
  reading_since_ = 0;
}

/// A counter shows energy only up to its last refresh, so the end of the run lies between two of its steps.
void SensorThread::await_counters() {
  std::vector<Sample> awaited = latest_;
  std::erase_if(awaited, [&](const Sample& sample) {
    return !sample.failure.empty() || channels_->at(sample.channel).quantity != Quantity::energy;
  });
  while (!awaited.empty()) {
    sleep_until(monotonic_now() + std::min(interval_, 5 * millisecond), calls_);
    read();
    const Nanos now = monotonic_now();
    std::erase_if(awaited, [&](const Sample& first) {
      const auto moved = [&](const Sample& sample) {
        return sample.channel == first.channel && sample.failure.empty() && sample.raw != first.raw;
      };
      return std::ranges::any_of(latest_, moved) ||
             now - first.time > allowance_for((*channels_)[first.channel]);
    });
  }
}

void SensorThread::sleep_until(Nanos deadline, std::uint32_t calls_seen) {
  // std::condition_variable follows the wall clock before glibc 2.30, and that clock can step.
  const timespec until{deadline / second, deadline % second};
  while (calls_ == calls_seen && monotonic_now() < deadline) {
    ::syscall(SYS_futex, &calls_, FUTEX_WAIT_BITSET_PRIVATE, calls_seen, &until, nullptr,
              FUTEX_BITSET_MATCH_ANY);
  }
}

}  // namespace wattline
