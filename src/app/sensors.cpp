#include "app/sensors.hpp"

#include <sys/utsname.h>

#include <algorithm>
#include <mutex>
#include <thread>

#include "record/sensor_thread.hpp"
#include "sensors/discovery.hpp"
#include "sensors/topology/job_share.hpp"

namespace wattline {
namespace {

/// A dozen refreshes of a GPU's sensor.
constexpr Nanos sampling_time = 1200 * millisecond;
/// As fine as the fastest sensor, RAPL.
constexpr Nanos sampling_interval = millisecond;
constexpr Nanos longest_last_read = second;

/// By channel.
struct ReadCosts {
  std::mutex mutex;
  std::vector<std::vector<Nanos>> times;
};

class TimedSensor final : public Sensor {
 public:
  TimedSensor(std::unique_ptr<Sensor> sensor, std::shared_ptr<ReadCosts> costs)
      : sensor_(std::move(sensor)), costs_(std::move(costs)) {}

  Nanos interval(Nanos requested) const override { return sensor_->interval(requested); }

  void read(std::vector<Sample>& samples) override {
    const std::size_t first = samples.size();
    const Nanos started = monotonic_now();
    sensor_->read(samples);
    const Nanos cost = monotonic_now() - started;
    const std::scoped_lock lock(costs_->mutex);
    for (std::size_t at = first; at < samples.size(); ++at)
      costs_->times.at(samples[at].channel).push_back(cost);
  }

 private:
  std::unique_ptr<Sensor> sensor_;
  std::shared_ptr<ReadCosts> costs_;
};

using Threads = std::vector<std::shared_ptr<SensorThread>>;

void stop(const Threads& threads) {
  for (const auto& thread : threads) thread->wind_down();
  const Nanos deadline = monotonic_now() + longest_last_read;
  while (!std::ranges::all_of(threads, &SensorThread::ended) && monotonic_now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

/// Reads after `end` are off their schedule, and would blur the refresh periods.
void collect(const Threads& threads, Nanos end, std::vector<Channel>& channels) {
  const char* const hung = "the sensor did not answer";
  for (const auto& thread : threads) {
    for (const Sample& sample : thread->take_samples()) {
      Channel& channel = channels.at(sample.channel);
      if (sample.time > end && channel.readings.size() >= 2) continue;
      if (!sample.failure.empty()) {
        channel.add_failure(sample.time, sample.failure);
      } else if (channel.readings.empty() || channel.readings.back().time < sample.time) {
        channel.readings.push_back({sample.time, static_cast<double>(sample.raw)});
      }
    }
    if (thread->ended()) continue;
    for (const ChannelIndex channel : thread->channels())
      channels.at(channel).add_failure(monotonic_now(), hung);
  }
  for (Channel& channel : channels) {
    if (channel.readings.empty() && channel.failures.empty()) channel.add_failure(monotonic_now(), hung);
  }
}

}  // namespace

SensorSurvey survey_this_node(const std::filesystem::path& sysroot) {
  NodeSensors node = discover_sensors({.sysroot = sysroot, .environment = current_environment()});
  Recording recording{.inventory = std::move(node.inventory)};
  if (utsname system{}; ::uname(&system) == 0) recording.provenance.node = system.nodename;

  const auto channels = std::make_shared<const std::vector<Channel>>(recording.inventory.channels);
  const auto costs = std::make_shared<ReadCosts>();
  costs->times.resize(channels->size());
  Threads threads;
  for (auto& sensor : node.sensors) {
    threads.push_back(SensorThread::start(std::make_unique<TimedSensor>(std::move(sensor), costs),
                                          sampling_interval, channels));
  }
  std::this_thread::sleep_for(std::chrono::nanoseconds(sampling_time));
  const Nanos end = monotonic_now();
  stop(threads);
  collect(threads, end, recording.inventory.channels);

  const std::scoped_lock lock(costs->mutex);
  SensorSurvey survey = survey_sensors(recording, costs->times);
  for (Warning& warning : doubts_about_gpus(current_environment(), recording.inventory))
    survey.warnings.push_back(std::move(warning));
  return survey;
}

}  // namespace wattline
