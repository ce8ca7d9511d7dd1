// A CUDA driver whose devices have one stream each, on which work takes a set time while the host runs on.

#include "traced_driver.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>
#include <thread>

#include "cuda_order.hpp"

using namespace wattline::stand_in;

namespace {

std::array<int, 10> cards;  ///< By this process's ordinal.
std::atomic<int> card_count = 0;
std::array<std::atomic<std::int64_t>, 10> busy_until;
std::atomic<DriverObserver*> the_observer = nullptr;
std::atomic<int> synchronised = 0;
thread_local std::uint32_t current_device = 0;

int find_cards() {
  const char* given = std::getenv(cuda_order_variable);
  const std::string order = given != nullptr ? given : "0";
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  int count = 0;
  if (visible == nullptr) {
    for (const char card : order) cards.at(count++) = card - '0';
  }
  for (const char* entry = visible; entry != nullptr && *entry != '\0';) {
    cards.at(count++) =
        (std::string_view(entry).starts_with("GPU-") ? entry[4] : order.at(*entry - '0')) - '0';
    entry = std::strchr(entry, ',');
    if (entry != nullptr) ++entry;
  }
  return count;
}

CUresult queue(Call call, const CUfunc_st* kernels, std::size_t count) {
  DriverObserver* observer = the_observer;
  const std::uint32_t correlation = observer != nullptr ? observer->enter(call) : 0;
  const std::int64_t start = std::max(monotonic_ns() + 5000, busy_until.at(current_device).load());
  for (const CUfunc_st* kernel = kernels; kernel != kernels + count; ++kernel) {
    const Work work{kernel->symbol, start, start + kernel->duration_ns};
    busy_until.at(current_device) = std::max(work.end, busy_until.at(current_device).load());
    if (observer != nullptr) observer->queued(call, correlation, current_device, work);
  }
  return CUDA_SUCCESS;
}

/// A byte takes a nanosecond.
CUresult queue_bytes(Call call, std::size_t bytes) {
  const CUfunc_st work{nullptr, static_cast<std::int64_t>(bytes)};
  return queue(call, &work, 1);
}

}  // namespace

void wattline::stand_in::observe_driver(DriverObserver* observer) {
  the_observer = observer;
}

int wattline::stand_in::synchronisations() {
  return synchronised;
}

CUresult cuInit(unsigned /*flags*/) {
  const char* tool = std::getenv("CUDA_INJECTION64_PATH");
  if (void* library = tool != nullptr ? ::dlopen(tool, RTLD_NOW) : nullptr)
    reinterpret_cast<int (*)()>(::dlsym(library, "InitializeInjection"))();
  card_count = find_cards();
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  *count = card_count;
  return *count > 0 ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  *device = ordinal;
  return ordinal < card_count ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  std::memset(uuid->bytes, 0x11 * cards.at(device), sizeof(uuid->bytes));
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char* text, int size, CUdevice device) {
  std::snprintf(text, size, "0000:%02X:00.0", 0x1A * (cards.at(device) + 1));
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  *context = reinterpret_cast<CUcontext>(&cards.at(device));
  return device < card_count ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  current_device = static_cast<std::uint32_t>(reinterpret_cast<int*>(context) - cards.data());
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction kernel, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                        unsigned, CUstream, void**, void**) {
  return queue(Call::launch, kernel, 1);
}

CUresult cuGraphLaunch(CUgraphExec graph, CUstream) {
  return queue(Call::graph_launch, graph->kernels.data(), graph->kernels.size());
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr, const void*, std::size_t bytes, CUstream) {
  return queue_bytes(Call::copy_to_device, bytes);
}

CUresult cuMemsetD8Async(CUdeviceptr, unsigned char, std::size_t bytes, CUstream) {
  return queue_bytes(Call::fill, bytes);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr, CUcontext, CUdeviceptr, CUcontext, std::size_t bytes, CUstream) {
  return queue_bytes(Call::peer_copy, bytes);
}

CUresult cuCtxSynchronize() {
  ++synchronised;
  for (const auto& end : busy_until)
    std::this_thread::sleep_for(std::chrono::nanoseconds(end - monotonic_ns()));
  return CUDA_SUCCESS;
}
