// A CUDA driver with one device, the stand-in NVML's first. Its kernels are entries in a log.

#include "gpu/cuda_driver.hpp"

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <string_view>
#include <thread>

#include "gpu_activity.hpp"

using namespace wattline::cuda;
using namespace wattline::stand_in;

namespace {

constexpr Result invalid_value = 1;
constexpr double round_s = 1e-7;

Handle current_context = nullptr;
double kernel_s = 0;

void log_time(char separator) {
  std::ofstream log(kernel_log(), std::ios::app);
  log << std::fixed << now_s() << separator;
}

bool is_visible() {
  const char* list = std::getenv("CUDA_VISIBLE_DEVICES");
  if (list == nullptr) return true;
  const std::string_view first = list;
  return first.starts_with("0") || first.starts_with("GPU-0") || first.starts_with("MIG-0");
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): cuda.h names these.
extern "C" {

Result cuInit(unsigned /*flags*/) {
  return std::filesystem::exists(settings_file()) && is_visible() ? success : no_device;
}

Result cuDeviceGetCount(int* count) {
  *count = 1;
  return success;
}

Result cuDeviceGet(int* device, int ordinal) {
  *device = ordinal;
  return success;
}

Result cuDeviceGetPCIBusId(char* text, int size, int /*device*/) {
  std::snprintf(text, size, "0000:1A:00.0");
  return success;
}

Result cuDeviceGetUuid_v2(Uuid* uuid, int /*device*/) {
  *uuid = {0, 0, 0, 0, 0xaa, 0xaa, 0xbb, 0xbb, 0x01, 0x23, 0x45, 0x67, 0x89, 0xab, 0xcd, 0xef};
  return success;
}

Result cuDeviceGetAttribute(int* value, unsigned attribute, int /*device*/) {
  *value = 132;
  return attribute == multiprocessor_count ? success : invalid_value;
}

Result cuDevicePrimaryCtxRetain(Handle* context, int /*device*/) {
  open_context();
  *context = static_cast<Handle>(&current_context);
  return success;
}

Result cuCtxSetCurrent(Handle context) {
  current_context = context;
  return success;
}

Result cuModuleLoadData(Handle* module, const void* image) {
  *module = const_cast<void*>(image);
  return current_context != nullptr ? success : invalid_value;
}

Result cuModuleGetFunction(Handle* function, Handle module, const char* name) {
  *function = module;
  const std::string_view ptx = static_cast<const char*>(module);
  return ptx.find(std::string(".entry ") + name + "(") != std::string_view::npos ? success : invalid_value;
}

Result cuMemAlloc_v2(Address* address, std::size_t /*bytes*/) {
  *address = 0x1000;
  return success;
}

Result cuLaunchKernel(Handle function, unsigned grid_x, unsigned /*grid_y*/, unsigned /*grid_z*/,
                      unsigned block_x, unsigned /*block_y*/, unsigned /*block_z*/, unsigned /*shared_bytes*/,
                      Handle /*stream*/, void** parameters, void** /*extra*/) {
  if (function == nullptr || grid_x == 0 || block_x == 0 || *static_cast<Address*>(parameters[0]) == 0)
    return invalid_value;
  kernel_s = round_s * *static_cast<unsigned*>(parameters[1]);
  log_time(' ');
  return success;
}

Result cuCtxSynchronize() {
  std::this_thread::sleep_for(std::chrono::duration<double>(kernel_s));
  // The kernel lasts until its caller wakes, so that a loaded machine does not move its end.
  log_time('\n');
  return success;
}
}
// NOLINTEND(readability-identifier-naming)
