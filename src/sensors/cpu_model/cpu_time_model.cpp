#include <algorithm>
#include <cerrno>

#include "base/error.hpp"
#include "base/formatted.hpp"
#include "sensors/cpu_model/busy_time.hpp"
#include "sensors/registry.hpp"
#include "sensors/sources.hpp"

namespace wattline {
namespace {

// Round figures for a server core. They rank runs on one machine; they do not predict a bill.
constexpr std::int64_t base_w = 2;
constexpr std::int64_t busy_cpu_w = 10;

class CpuTimeModel final : public Sensor {
 public:
  CpuTimeModel(std::unique_ptr<BusyTime> busy_time, ChannelIndex energy, ChannelIndex cpu_time)
      : busy_time_(std::move(busy_time)),
        energy_(energy),
        cpu_time_(cpu_time),
        busy_at_start_(busy_time_->read().value_or(0)) {}

  Nanos interval(Nanos requested) const override {
    return std::max(requested, busy_time_->shortest_interval());
  }

  void read(std::vector<Sample>& samples) override {
    const auto busy = busy_time_->read();
    const std::string failure = busy ? "" : errno_text(errno);
    const Nanos now = monotonic_now();
    if (busy) busy_ = std::max(busy_, *busy - busy_at_start_);
    const std::int64_t microjoules =
        base_w * ((now - start_) / microsecond) + busy_cpu_w * (busy_ / microsecond);
    samples.push_back({energy_, now, microjoules, failure});
    samples.push_back({cpu_time_, now, busy_ / microsecond, failure});
  }

  void follow_process(pid_t process) override { busy_time_->follow_process(process); }

 private:
  std::unique_ptr<BusyTime> busy_time_;
  ChannelIndex energy_;
  ChannelIndex cpu_time_;
  Nanos busy_at_start_;
  Nanos busy_ = 0;
  Nanos start_ = monotonic_now();
};

}  // namespace

void add_cpu_time_model(const DiscoveryOptions& options, NodeSensors& node) {
  const std::string id = "cpu-model";
  const char* covers = options.follows_processes ? "the program and its children" : "the whole node";
  register_meter(node.inventory,
                 {.id = id,
                  .kind = MeterKind::cpu,
                  .origin = Origin::modelled,
                  .description = formatted("modelled from the CPU time of {}: {} W, plus {} W per busy CPU",
                                           covers, base_w, busy_cpu_w),
                  .properties = {{"base_power_w", std::to_string(base_w)},
                                 {"busy_cpu_power_w", std::to_string(busy_cpu_w)},
                                 {"covers", covers}}});
  const ChannelIndex energy = register_channel(node.inventory, {id, "model:energy", Quantity::energy, 1e-6});
  const ChannelIndex cpu_time =
      register_channel(node.inventory, {id, "model:cpu_time", Quantity::cpu_time, 1e-6});
  node.sensors.push_back(std::make_unique<CpuTimeModel>(
      options.follows_processes ? followed_busy_time() : node_busy_time(), energy, cpu_time));
}

}  // namespace wattline
