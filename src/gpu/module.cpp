#include "gpu/module.hpp"

#include <optional>
#include <stdexcept>
#include <string_view>

#include "gpu/burner.hpp"

namespace {

struct State {
  std::optional<wattline::cuda::Driver> driver;
  std::optional<wattline::cuda::Burner> burner;
  std::string failure;
};

/// The module has a C++ runtime of its own, so no exception may leave it.
template <typename Step>
const char* failure_of(State& state, const Step& step) {
  try {
    step();
    return nullptr;
  } catch (const std::exception& error) {
    state.failure = error.what();
    return state.failure.c_str();
  }
}

State& module_state() {
  static State state;
  return state;
}

}  // namespace

const char* wattline_load_open(const char* uuids) {
  State& state = module_state();
  return failure_of(state, [&] {
    const wattline::cuda::Driver& driver = state.driver.emplace();
    for (const int device : driver.devices()) {
      if (std::string_view(uuids).find(driver.uuid(device)) == std::string_view::npos) continue;
      state.burner.emplace(driver, device);
      return;
    }
    throw std::runtime_error("CUDA sees no device with its UUID");
  });
}

const char* wattline_load_burn(std::int64_t nanoseconds) {
  State& state = module_state();
  return failure_of(state, [&] {
    if (!state.burner) throw std::runtime_error("no device is open");
    state.burner->burn_for(std::chrono::nanoseconds(nanoseconds));
  });
}
