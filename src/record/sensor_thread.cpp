#include "record/sensor_thread.hpp"

#include <algorithm>
#include <exception>
#include <iterator>
#include <thread>
#include <utility>

namespace wattline {
namespace {

/// How long an energy counter gets to show the program's last joules.
Nanos allowance_for(const Channel& channel) {
  constexpr Nanos longest = 250 * millisecond;
  return std::clamp(channel.model.update_period.value_or(longest) * 3 / 2, 20 * millisecond, longest);
}

/// Two reads for each refresh are enough to time it, so a slow sensor sits out every other round, unless the
/// user asked for unusually fast reads.
Nanos useful_interval(Nanos requested, const std::vector<Sample>& samples,
                      const std::vector<Channel>& channels) {
  constexpr Nanos slow_refresh = 50 * millisecond;
  bool is_slow = false;
  for (const Sample& sample : samples) {
    const Channel& channel = channels[sample.channel];
    if (channel.quantity != Quantity::energy && channel.quantity != Quantity::power) continue;
    is_slow = channel.model.update_period.value_or(0) >= slow_refresh;
    if (!is_slow) break;
  }
  return is_slow && requested >= 10 * millisecond ? std::max(requested, 20 * millisecond) : requested;
}

}  // namespace

std::shared_ptr<SensorThread> SensorThread::start(std::unique_ptr<Sensor> sensor, Nanos interval,
                                                  Channels channels, std::shared_ptr<Doorbell> shared_bell) {
  auto self = std::make_shared<SensorThread>(std::move(sensor), interval, std::move(channels),
                                             std::move(shared_bell));
  std::thread([self] { self->run(); }).detach();
  return self;
}

SensorThread::SensorThread(std::unique_ptr<Sensor> sensor, Nanos interval, Channels channels,
                           std::shared_ptr<Doorbell> shared_bell)
    : sensor_(std::move(sensor)),
      interval_(interval),
      channels_(std::move(channels)),
      shared_bell_(std::move(shared_bell)) {}

void SensorThread::read_if_shared() {
  const std::unique_lock turn(turn_, std::try_to_lock);
  if (turn && shared_) read();
}

void SensorThread::stop_sharing() {
  quick_reads_ = 0;
  if (shared_.exchange(false)) hurry();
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
  // The buffer stays, so that the reader need not grow a new one.
  std::vector<Sample> taken(std::make_move_iterator(samples_.begin()),
                            std::make_move_iterator(samples_.end()));
  samples_.clear();
  return taken;
}

std::vector<ChannelIndex> SensorThread::channels() const {
  const std::lock_guard lock(mutex_);
  return read_channels_;
}

void SensorThread::run() {
  while (true) {
    const std::uint32_t rings_seen = bell_.rings();
    if (winding_down_) break;
    {
      const std::lock_guard turn(turn_);
      read();
      if (shared_bell_ && quick_reads_ >= quick_reads_needed_ && !shared_.exchange(true))
        shared_bell_->ring();
    }
    bell_.sleep_until(shared_ ? never : due(), rings_seen);
  }
  const std::lock_guard turn(turn_);
  shared_ = false;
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
  const Nanos now = monotonic_now();
  period_ = std::max(microsecond, sensor_->interval(useful_interval(interval_, latest_, *channels_)));
  // Deadlines that a slow read has missed are skipped, not made up for.
  due_ = next_multiple(now, period_);
  judge(now - began);
}

void SensorThread::judge(Nanos cost) {
  const Nanos tick = std::min(interval_, 10 * millisecond);
  if (shared_ && cost > tick / 8) {
    // Ever more proof keeps out a sensor that is slow now and then. The limit lets one that was merely
    // preempted come back.
    quick_reads_needed_ = std::min(4 * quick_reads_needed_, 256);
    stop_sharing();
  }
  quick_reads_ = cost <= tick / 32 ? std::min(quick_reads_ + 1, quick_reads_needed_) : 0;
}

/// A counter shows energy only up to its last refresh, so the end of the run lies between two of its steps.
void SensorThread::await_counters() {
  std::vector<Sample> awaited = latest_;
  std::erase_if(awaited, [&](const Sample& sample) {
    return !sample.failure.empty() || channels_->at(sample.channel).quantity != Quantity::energy;
  });
  const Nanos longest_pause = std::min(interval_, 25 * millisecond);
  for (Nanos pause = 5 * millisecond; !awaited.empty(); pause = std::min(2 * pause, longest_pause)) {
    bell_.sleep_until(monotonic_now() + std::min(pause, longest_pause), bell_.rings());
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

}  // namespace wattline
