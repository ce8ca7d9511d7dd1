#include "simulator/simulated_recording.hpp"

namespace wattline::simulator {

Recording simulated_recording(const Workload& workload, const std::vector<Poll>& polls, bool is_counter) {
  const std::string gpu = "simulated-gpu";
  Recording recording;
  recording.inventory.devices.push_back({.id = gpu, .meter = gpu});
  recording.inventory.meters.push_back({.id = gpu, .kind = MeterKind::gpu});
  Channel& channel = recording.inventory.channels.emplace_back(Channel{
      .meter = gpu, .name = "simulated", .quantity = is_counter ? Quantity::energy : Quantity::power});
  for (const Poll& poll : polls) channel.readings.push_back({from_seconds(poll.time), poll.value});

  recording.timeline.lanes.push_back({.device = gpu});
  for (std::size_t kernel = 0; kernel < workload.kernels; ++kernel) {
    recording.timeline.activities.push_back({kernel_name(kernel), ActivityKind::kernel});
  }
  std::vector<Event> events;
  for (const Launch& launch : workload.launches) {
    const auto activity = static_cast<ActivityIndex>(launch.kernel);
    events.push_back({from_seconds(launch.start), 0, activity, EventType::begin});
    events.push_back({from_seconds(launch.end), 0, activity, EventType::end});
  }
  recording.timeline.events = events_in_memory(std::move(events));
  return recording;
}

}  // namespace wattline::simulator
