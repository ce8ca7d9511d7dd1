// The GPU load of scripts/check-gpu. It prints one JSON document.
//   wattline-gpu-load           the PCI addresses of the devices that CUDA sees
//   wattline-gpu-load SECONDS   rests in region "idle", then works in region "busy", on the first of them;
//                               prints the Unix times of both

#include <wattline/wattline.h>

#include <array>
#include <cstdio>
#include <thread>

#include "base/error.hpp"
#include "base/formatted.hpp"
#include "base/shared_library.hpp"
#include "base/text.hpp"
#include "base/time.hpp"
#include "cuda_driver.hpp"

namespace wattline {
namespace {

constexpr const char* burn_ptx =
#include "burn_ptx.inc"
    ;

class Driver {
 public:
  Driver() {
    if (!library_) throw Error(library_.error(), "run this on a node with NVIDIA's driver");
  }

  template <typename Function, typename... Arguments>
  cuda::Result attempt(const char* name, Arguments... arguments) const {
    Function* function = nullptr;
    if (!library_.bind(function, {name})) throw Error(formatted("the CUDA driver lacks {}", name));
    return function(arguments...);
  }

  template <typename Function, typename... Arguments>
  void call(const char* name, Arguments... arguments) const {
    const cuda::Result result = attempt<Function>(name, arguments...);
    if (result != cuda::success) throw Error(formatted("{} failed with CUDA error {}", name, result));
  }

 private:
  SharedLibrary library_{"libcuda.so.1"};
};

std::string visible_devices(const Driver& driver) {
  if (driver.attempt<cuda::Init>("cuInit", 0U) == cuda::no_device) return "[]";
  driver.call<cuda::Init>("cuInit", 0U);
  int count = 0;
  driver.call<cuda::DeviceGetCount>("cuDeviceGetCount", &count);
  std::vector<std::string> addresses;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    int device = 0;
    std::array<char, 32> address{};
    driver.call<cuda::DeviceGet>("cuDeviceGet", &device, ordinal);
    driver.call<cuda::DeviceGetPciBusId>("cuDeviceGetPCIBusId", address.data(), int{address.size()}, device);
    addresses.push_back(formatted("\"{}\"", to_lower(address.data())));
  }
  return formatted("[{}]", join(addresses, ", "));
}

class Burner {
 public:
  explicit Burner(const Driver& driver) : driver_(driver) {
    int device = 0;
    cuda::Handle context = nullptr;
    cuda::Handle module = nullptr;
    driver.call<cuda::Init>("cuInit", 0U);
    driver.call<cuda::DeviceGet>("cuDeviceGet", &device, 0);
    driver.call<cuda::DeviceGetAttribute>("cuDeviceGetAttribute", &multiprocessors_,
                                          cuda::multiprocessor_count, device);
    driver.call<cuda::PrimaryContextRetain>("cuDevicePrimaryCtxRetain", &context, device);
    driver.call<cuda::ContextSetCurrent>("cuCtxSetCurrent", context);
    driver.call<cuda::ModuleLoadData>("cuModuleLoadData", &module, burn_ptx);
    driver.call<cuda::ModuleGetFunction>("cuModuleGetFunction", &kernel_, module, "burn");
    driver.call<cuda::MemoryAllocate>("cuMemAlloc_v2", &result_, sizeof(float));
  }

  /// Fills every multiprocessor for some tens of milliseconds.
  void burn() {
    unsigned rounds = 500'000;
    std::array<void*, 2> parameters{&result_, &rounds};
    driver_.call<cuda::LaunchKernel>("cuLaunchKernel", kernel_, 8U * multiprocessors_, 1U, 1U, 256U, 1U, 1U,
                                     0U, nullptr, parameters.data(), nullptr);
    driver_.call<cuda::ContextSynchronize>("cuCtxSynchronize");
  }

 private:
  const Driver& driver_;
  int multiprocessors_ = 0;
  cuda::Handle kernel_ = nullptr;
  cuda::Address result_ = 0;
};

template <typename Step>
std::string run_region(const char* name, Nanos length, const Step& step) {
  wattline_begin(name);
  const Nanos start = unix_now();
  for (const Nanos end = monotonic_now() + length; monotonic_now() < end;) step();
  const Nanos end = unix_now();
  wattline_end(name);
  return formatted(R"("{}": [{}, {}])", name, start, end);
}

std::string rest_then_work(const Driver& driver, const char* argument) {
  const auto length = parse_duration(argument);
  if (!length) throw Error(formatted("'{}' is not a time", argument), "give the seconds of each phase");
  Burner burner(driver);
  const auto rest = [] { std::this_thread::sleep_for(std::chrono::milliseconds(10)); };
  const std::string idle = run_region("idle", *length, rest);
  const std::string busy = run_region("busy", *length, [&] { burner.burn(); });
  return formatted("{{{}, {}}}", idle, busy);
}

}  // namespace
}  // namespace wattline

int main(int argc, char** argv) {
  using namespace wattline;
  try {
    const Driver driver;
    std::puts((argc > 1 ? rest_then_work(driver, argv[1]) : visible_devices(driver)).c_str());
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "wattline-gpu-load: %s\n", error.what());
    return 1;
  }
}
