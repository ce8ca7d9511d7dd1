// What the ids in rocprofiler-sdk's records stand for.
#pragma once

#include <cstddef>

#include "probe/rocm/sdk.hpp"

namespace wattline::probe::rocm {

/// Learns the GPUs, and gives their number.
std::size_t learn_devices();
/// As `DeviceSpan::device` takes it; null for a CPU.
const char* device_of(rocprofiler_agent_id_t agent);

/// Keeps a copy, since a record may be read after its code was unloaded.
void learn_kernel(rocprofiler_kernel_id_t id, const char* symbol);
const char* symbol_of(rocprofiler_kernel_id_t id);

}  // namespace wattline::probe::rocm
