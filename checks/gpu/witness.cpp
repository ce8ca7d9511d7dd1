#include "witness.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/shared_library.hpp"

namespace wattline::gpu_check {
namespace {

using nvml::Status;

/// Long enough to see a few refreshes on either side of the command.
constexpr std::chrono::milliseconds margin(400);
/// Not a divisor of any sensor's period, so that the two do not keep step.
constexpr std::chrono::milliseconds pause(13);

double joules_at(const std::vector<Testimony::Point>& curve, Nanos time) {
  const auto after = std::ranges::lower_bound(curve, time, {}, &Testimony::Point::time);
  if (after == curve.begin() || after == curve.end()) throw Error("NVML's own readings do not span the run");
  const auto before = after - 1;
  return before->joules + (after->joules - before->joules) * to_seconds(time - before->time) /
                              to_seconds(after->time - before->time);
}

}  // namespace

double joules_in(const std::vector<Testimony::Point>& curve, Interval interval) {
  return joules_at(curve, interval.end) - joules_at(curve, interval.start);
}

Witness::Witness(unsigned index, nvml::Scope scope) : gpu_{nvml::load_api()}, scope_(scope) {
  Status status = gpu_.api.init();
  if (status == Status::success) status = gpu_.api.handle_by_index(index, &gpu_.handle);
  if (status != Status::success) throw Error(gpu_.api.describe(status));
  SharedLibrary("libnvidia-ml.so.1")
      .bind(list_processes_.address,
            {"nvmlDeviceGetComputeRunningProcesses_v3", "nvmlDeviceGetComputeRunningProcesses_v2"});
  testimony_.processes_before = compute_processes();
  thread_ = std::thread([this] {
    for (; !done_; std::this_thread::sleep_for(pause)) observe();
  });
  std::this_thread::sleep_for(margin);
}

Witness::~Witness() {
  done_ = true;
  if (thread_.joinable()) thread_.join();
}

Testimony Witness::finish() {
  std::this_thread::sleep_for(margin);
  done_ = true;
  thread_.join();
  return testimony_;
}

void Witness::observe() {
  std::vector<Testimony::Point>& counter = testimony_.counter;
  if (const nvml::Answer energy = gpu_.energy(); energy.ok()) {
    const double joules = static_cast<double>(energy.value) / 1e3;
    if (counter.empty() || counter.back().joules != joules) counter.push_back({unix_now(), joules});
  }

  nvml::Answer power = gpu_.field(nvml::Field::power_instant, scope_);
  if (!power.ok())
    power = scope_ == nvml::Scope::gpu ? gpu_.power() : gpu_.field(nvml::Field::power_average, scope_);
  if (power.ok()) {
    const Nanos now = unix_now();
    const Testimony::Point last = testimony_.gauge.empty() ? Testimony::Point{now} : testimony_.gauge.back();
    testimony_.gauge.push_back(
        {now, last.joules + static_cast<double>(power.value) / 1e3 * to_seconds(now - last.time)});
  }
  testimony_.most_processes = std::max(testimony_.most_processes, compute_processes());
}

/// Only their number, since in a container NVML gives the host's process ids.
std::optional<unsigned> Witness::compute_processes() const {
  unsigned count = 0;
  const Status status = list_processes_(gpu_.handle, &count, nullptr);
  return status == Status::success || status == Status::insufficient_size ? std::optional(count)
                                                                          : std::nullopt;
}

}  // namespace wattline::gpu_check
