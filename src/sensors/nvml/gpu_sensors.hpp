#pragma once

#include <memory>
#include <vector>

#include "sensors/nvml/gpu.hpp"
#include "sensors/sensor.hpp"

namespace wattline::nvml {

/// A channel that takes one call.
struct Query {
  Answer (Gpu::*ask)() const = nullptr;
  ChannelIndex channel = 0;
};

/// A channel that comes with the others of its GPU in one call.
struct FieldQuery {
  Field field = Field::power_instant;
  Scope scope{};
  ChannelIndex channel = 0;
};

/// Reads no faster than `shortest`, and more slowly where the calls prove costly.
std::unique_ptr<Sensor> make_gpu_sensor(const Gpu& gpu, std::vector<FieldQuery> fields,
                                        std::vector<Query> queries, Nanos shortest = 0);

}  // namespace wattline::nvml
