// The functions that even a driver of the Pascal era has.

#include <atomic>
#include <cstdio>

#include "simulated_gpus.hpp"

namespace {

std::atomic<std::vector<nvmlDevice_st>*> gpus = nullptr;

nvmlReturn_t copy_text(const std::string& text, char* buffer, unsigned length) {
  if (text.size() >= length) return NVML_ERROR_INSUFFICIENT_SIZE;
  std::snprintf(buffer, length, "%s", text.c_str());
  return NVML_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): nvml.h names these.
nvmlReturn_t nvmlInit_v2() {
  gpus = wattline::stand_in::load_gpus();
  return gpus != nullptr ? NVML_SUCCESS : NVML_ERROR_DRIVER_NOT_LOADED;
}

const char* nvmlErrorString(nvmlReturn_t result) {
  if (result == NVML_ERROR_GPU_IS_LOST) return "GPU is lost";
  if (result == NVML_ERROR_NO_PERMISSION) return "Insufficient Permissions";
  return result == NVML_ERROR_DRIVER_NOT_LOADED ? "Driver Not Loaded" : "Unknown Error";
}

nvmlReturn_t nvmlSystemGetDriverVersion(char* version, unsigned length) {
  return copy_text("580.65.06", version, length);
}

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned* count) {
  if (gpus == nullptr) return NVML_ERROR_UNINITIALIZED;
  *count = static_cast<unsigned>(gpus.load()->size());
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t* device) {
  if (gpus == nullptr) return NVML_ERROR_UNINITIALIZED;
  if (index >= gpus.load()->size()) return NVML_ERROR_INVALID_ARGUMENT;
  *device = &gpus.load()->at(index);
  return (*device)->call("handle");
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char* name, unsigned length) {
  return copy_text(device->name, name, length);
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char* uuid, unsigned length) {
  return copy_text(device->uuid, uuid, length);
}

nvmlReturn_t nvmlDeviceGetPciInfo_v3(nvmlDevice_t device, nvmlPciInfo_t* pci) {
  *pci = {.domain = device->pci_domain, .bus = device->pci_bus};
  std::snprintf(pci->busId, sizeof pci->busId, NVML_DEVICE_PCI_BUS_ID_FMT, pci->domain, pci->bus,
                pci->device);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned* power) {
  *power = static_cast<unsigned>(device->mean_watts(1) * 1e3);
  return device->call("power");
}

nvmlReturn_t nvmlDeviceGetEnforcedPowerLimit(nvmlDevice_t device, unsigned* limit) {
  *limit = 700'000;
  return device->call("telemetry");
}

nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned* clock) {
  *clock = type == NVML_CLOCK_SM ? 1980 : (type == NVML_CLOCK_MEM ? 2619 : 1);
  return device->call("telemetry");
}

nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t /*sensor*/,
                                      unsigned* temp) {
  *temp = 41;
  return device->call("telemetry");
}

nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t* utilization) {
  if (!device->mig.empty()) return NVML_ERROR_NOT_SUPPORTED;
  *utilization = {.gpu = device->mean_watts(0.2) > device->watts ? 100U : 3U, .memory = 2};
  return device->call("telemetry");
}

nvmlReturn_t nvmlDeviceGetCurrentClocksThrottleReasons(nvmlDevice_t device, unsigned long long* reasons) {
  *reasons = nvmlClocksEventReasonGpuIdle;
  return device->call("telemetry");
}
// NOLINTEND(readability-identifier-naming)
