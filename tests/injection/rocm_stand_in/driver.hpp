// What the HIP runtime and the ROCTx library do to rocprofiler-sdk, as calls into its stand-in.
#pragma once

#include <rocprofiler-sdk/rocprofiler.h>

namespace wattline::rocm_stand_in {

/// Agent 0 is a CPU. 1 and 2 are the dies of an MI250X at buses c1 and c6; 3 and 4 are partitions of a card
/// at 0001:1b:00.
using Agent = std::uint64_t;

/// Loads the tools, once. The SDK reports the version in STAND_IN_VERSION, and with STAND_IN_REFUSES it will
/// not trace kernels.
void start();
void call_marker(int operation, rocprofiler_callback_phase_t phase,
                 rocprofiler_callback_tracing_marker_api_data_t& call);

/// Gives the kernel's id. Its code is unloaded at once, and its name with it.
std::uint64_t load_kernel(const char* symbol);
void queue_kernel(std::uint64_t kernel, Agent agent);
void queue_copy(Agent from, Agent to);
/// The oldest queued work ran at these CLOCK_MONOTONIC times; zero where none were obtained.
void finish_work(std::int64_t start, std::int64_t end);
void drop_records(std::uint64_t count);

bool traces_kernels();
bool has_unflushed_records();

}  // namespace wattline::rocm_stand_in
