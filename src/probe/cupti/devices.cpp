#include "probe/cupti/devices.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>

namespace wattline::cupti {
namespace {

using Uuid = std::array<unsigned char, 16>;
using Identifiers = std::array<char, 80>;

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
std::array<Identifiers, 128> devices;
std::atomic<std::uint32_t> known_devices = 0;

/// A missing function fails like the driver's own: with something other than zero.
template <typename... Arguments>
int call(void* driver, const char* name, Arguments... arguments) {
  auto* function = reinterpret_cast<int (*)(Arguments...)>(::dlsym(driver, name));
  return function != nullptr ? function(arguments...) : -1;
}

Identifiers identify(void* driver, int ordinal) {
  Identifiers text{};
  int device = 0;
  Uuid uuid{};
  // The later function gives a MIG instance's own UUID.
  if (call(driver, "cuDeviceGet", &device, ordinal) != 0 ||
      (call(driver, "cuDeviceGetUuid_v2", &uuid, device) != 0 &&
       call(driver, "cuDeviceGetUuid", &uuid, device) != 0)) {
    return text;
  }
  int used = std::snprintf(text.data(), text.size(), "GPU");
  for (std::size_t byte = 0; byte < uuid.size(); ++byte) {
    const bool starts_group = byte == 0 || byte == 4 || byte == 6 || byte == 8 || byte == 10;
    used += std::snprintf(&text[used], text.size() - used, "%s%02x", starts_group ? "-" : "", uuid[byte]);
  }
  if (call(driver, "cuDeviceGetPCIBusId", &text[used + 1], 32, device) == 0) text[used] = ' ';
  return text;
}

}  // namespace

void learn_devices() {
  if (known_devices.load(std::memory_order_acquire) > 0) return;
  void* driver = ::dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  int count = 0;
  if (driver == nullptr || call(driver, "cuDeviceGetCount", &count) != 0) return;
  count = std::min<int>(count, devices.size());
  // The driver is asked outside the lock, since it may be calling back on another thread.
  decltype(devices) found{};
  for (int ordinal = 0; ordinal < count; ++ordinal) found[ordinal] = identify(driver, ordinal);
  ::pthread_mutex_lock(&mutex);
  if (known_devices == 0) {
    devices = found;
    known_devices.store(count, std::memory_order_release);
  }
  ::pthread_mutex_unlock(&mutex);
}

const char* device_identifiers(std::uint32_t ordinal) {
  const bool known = ordinal < known_devices.load(std::memory_order_acquire) && devices[ordinal][0] != '\0';
  return known ? devices[ordinal].data() : "(unidentified)";
}

}  // namespace wattline::cupti
