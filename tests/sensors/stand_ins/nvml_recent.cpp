// The functions that an old driver lacks.

#include <span>

#include "gpu_activity.hpp"
#include "simulated_gpus.hpp"

namespace {

/// Zero for a value that the GPU does not have.
double field_value(const nvmlDevice_st& gpu, unsigned field, unsigned scope) {
  if (field == NVML_FI_DEV_MEMORY_TEMP) return 48;
  const bool is_average = field == NVML_FI_DEV_POWER_AVERAGE;
  if (!is_average && field != NVML_FI_DEV_POWER_INSTANT) return 0;
  const double instant_ms = gpu.window_ms > 0 ? gpu.window_ms : gpu.refresh_ms;
  const double gpu_mw = 1e3 * gpu.mean_watts(is_average ? 1 : instant_ms / 1e3);
  if (scope == NVML_POWER_SCOPE_GPU || gpu.ignores_scopes) return gpu_mw;
  if (scope == NVML_POWER_SCOPE_MODULE && gpu.module_watts > 0)
    return gpu_mw + 1e3 * (gpu.module_watts - gpu.watts);
  return scope == NVML_POWER_SCOPE_MEMORY && is_average ? 1e3 * gpu.memory_watts : 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): nvml.h names these.
nvmlReturn_t nvmlDeviceGetTotalEnergyConsumption(nvmlDevice_t device, unsigned long long* energy) {
  const nvmlReturn_t status = device->call("energy");
  *energy = static_cast<unsigned long long>(device->joules() * 1e3);
  return status;
}

nvmlReturn_t nvmlDeviceGetFieldValues(nvmlDevice_t device, int count, nvmlFieldValue_t* values) {
  const nvmlReturn_t status = device->call("fields");
  for (nvmlFieldValue_t& entry : std::span(values, count)) {
    entry.valueType = NVML_VALUE_TYPE_UNSIGNED_INT;
    entry.value.ullVal = ~0ULL;  // The bytes beyond the value's type mean nothing.
    entry.value.uiVal = static_cast<unsigned>(field_value(*device, entry.fieldId, entry.scopeId));
    entry.nvmlReturn = entry.value.uiVal > 0 ? NVML_SUCCESS : NVML_ERROR_NOT_SUPPORTED;
  }
  return status;
}

nvmlReturn_t nvmlDeviceGetArchitecture(nvmlDevice_t device, nvmlDeviceArchitecture_t* arch) {
  *arch = device->architecture;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetTemperatureV(nvmlDevice_t device, nvmlTemperature_t* temperature) {
  if (temperature->version != nvmlTemperature_v1) return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
  temperature->temperature = 42;
  return device->call("telemetry");
}

nvmlReturn_t nvmlDeviceGetCurrentClocksEventReasons(nvmlDevice_t device, unsigned long long* reasons) {
  *reasons = nvmlClocksEventReasonSwPowerCap;
  return device->call("telemetry");
}

nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t device, unsigned* current, unsigned* pending) {
  *current = *pending = device->mig.empty() ? NVML_DEVICE_MIG_DISABLE : NVML_DEVICE_MIG_ENABLE;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMaxMigDeviceCount(nvmlDevice_t /*device*/, unsigned* count) {
  *count = 7;
  return NVML_SUCCESS;
}

/// Instances take every other slot, as they do once some have been destroyed.
nvmlReturn_t nvmlDeviceGetMigDeviceHandleByIndex(nvmlDevice_t device, unsigned index,
                                                 nvmlDevice_t* instance) {
  if (index % 2 != 0 || index / 2 >= device->instances.size()) return NVML_ERROR_NOT_FOUND;
  *instance = &device->instances[index / 2];
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v3(nvmlDevice_t device, unsigned* count,
                                                     nvmlProcessInfo_t* /*infos*/) {
  if (const nvmlReturn_t status = device->call("processes"); status != NVML_SUCCESS) return status;
  const unsigned room = *count;
  *count = wattline::stand_in::has_open_context() ? 1 : 0;
  return *count > room ? NVML_ERROR_INSUFFICIENT_SIZE : NVML_SUCCESS;
}
// NOLINTEND(readability-identifier-naming)
