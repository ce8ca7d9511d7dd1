#pragma once

// The part of the CUDA driver's interface that the load uses, so that it builds without cuda.h.
// tests/sensors/commands/cuda_abi.cpp holds it against NVIDIA's header.

#include <array>
#include <cstddef>

namespace wattline::cuda {

using Result = unsigned;
using Handle = void*;  ///< A context, module, function or stream.
using Address = unsigned long long;
using Uuid = std::array<unsigned char, 16>;

inline constexpr Result success = 0;
inline constexpr Result no_device = 100;
inline constexpr unsigned multiprocessor_count = 16;

using Init = Result(unsigned flags);
using DeviceGetCount = Result(int* count);
using DeviceGet = Result(int* device, int ordinal);
using DeviceGetPciBusId = Result(char* text, int size, int device);
using DeviceGetUuid = Result(Uuid* uuid, int device);
using DeviceGetAttribute = Result(int* value, unsigned attribute, int device);
using PrimaryContextRetain = Result(Handle* context, int device);
using ContextSetCurrent = Result(Handle context);
using ContextSynchronize = Result();
using ModuleLoadData = Result(Handle* module, const void* image);
using ModuleGetFunction = Result(Handle* function, Handle module, const char* name);
using MemoryAllocate = Result(Address* address, std::size_t bytes);
using LaunchKernel = Result(Handle function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                            unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                            Handle stream, void** parameters, void** extra);

}  // namespace wattline::cuda
