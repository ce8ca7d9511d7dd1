#pragma once

#include "model/recording.hpp"
#include "simulator/sensor_simulator.hpp"

namespace wattline::simulator {

/// One GPU with one channel, and the launches on one stream. Nothing of the sensor's model is given away.
Recording simulated_recording(const Workload& workload, const std::vector<Poll>& polls, bool is_counter);

}  // namespace wattline::simulator
