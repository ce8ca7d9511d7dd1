// The GPU load of scripts/check-gpu. It prints one JSON document.
//   wattline-gpu-load           the PCI addresses of the devices that CUDA sees
//   wattline-gpu-load SECONDS   rests in region "idle", then works in region "busy", on the first of them;
//                               prints the Unix times of both

#include <wattline/wattline.h>

#include <cstdio>
#include <thread>

#include "base/error.hpp"
#include "base/formatted.hpp"
#include "base/text.hpp"
#include "base/time.hpp"
#include "gpu/burner.hpp"

namespace wattline {
namespace {

std::string visible_devices(const cuda::Driver& driver) {
  std::vector<std::string> addresses;
  for (const int device : driver.devices())
    addresses.push_back(formatted("\"{}\"", to_lower(driver.pci_address(device))));
  return formatted("[{}]", join(addresses, ", "));
}

template <typename Step>
std::string run_region(const char* name, Nanos length, const Step& step) {
  wattline_begin(name);
  const Nanos start = unix_now();
  for (const Nanos end = monotonic_now() + length; monotonic_now() < end;) step();
  const Nanos end = unix_now();
  wattline_end(name);
  return formatted(R"("{}": [{}, {}])", name, start, end);
}

std::string rest_then_work(const cuda::Driver& driver, const char* argument) {
  const auto length = parse_duration(argument);
  if (!length) throw Error(formatted("'{}' is not a time", argument), "give the seconds of each phase");
  const std::vector<int> devices = driver.devices();
  if (devices.empty()) throw Error("CUDA sees no GPU");
  cuda::Burner burner(driver, devices.front());
  const auto rest = [] { std::this_thread::sleep_for(std::chrono::milliseconds(10)); };
  const std::string idle = run_region("idle", *length, rest);
  const std::string busy =
      run_region("busy", *length, [&] { burner.burn_for(std::chrono::milliseconds(50)); });
  return formatted("{{{}, {}}}", idle, busy);
}

}  // namespace
}  // namespace wattline

int main(int argc, char** argv) {
  using namespace wattline;
  try {
    const cuda::Driver driver;
    std::puts((argc > 1 ? rest_then_work(driver, argv[1]) : visible_devices(driver)).c_str());
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "wattline-gpu-load: %s\n", error.what());
    return 1;
  }
}
