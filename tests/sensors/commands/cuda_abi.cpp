// Holds the GPU load's own declarations of the CUDA driver against NVIDIA's header.

#include <cuda.h>

#include "gpu/cuda_driver.hpp"
#include "sensors/same_abi.hpp"

namespace wattline::cuda {
namespace {

using test::same_call;

static_assert(success == CUDA_SUCCESS && no_device == CUDA_ERROR_NO_DEVICE);
static_assert(multiprocessor_count == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);

static_assert(same_call<Init, decltype(cuInit)>);
static_assert(same_call<DeviceGetCount, decltype(cuDeviceGetCount)>);
static_assert(same_call<DeviceGet, decltype(cuDeviceGet)>);
static_assert(same_call<DeviceGetPciBusId, decltype(cuDeviceGetPCIBusId)>);
static_assert(same_call<DeviceGetUuid, decltype(cuDeviceGetUuid)>);
static_assert(same_call<DeviceGetAttribute, decltype(cuDeviceGetAttribute)>);
static_assert(same_call<PrimaryContextRetain, decltype(cuDevicePrimaryCtxRetain)>);
static_assert(same_call<ContextSetCurrent, decltype(cuCtxSetCurrent)>);
static_assert(same_call<ContextSynchronize, decltype(cuCtxSynchronize)>);
static_assert(same_call<ModuleLoadData, decltype(cuModuleLoadData)>);
static_assert(same_call<ModuleGetFunction, decltype(cuModuleGetFunction)>);
static_assert(same_call<MemoryAllocate, decltype(cuMemAlloc_v2)>);
static_assert(same_call<LaunchKernel, decltype(cuLaunchKernel)>);

}  // namespace
}  // namespace wattline::cuda
