#pragma once

// How the stand-in CUDA driver tells the stand-in NVML, in another process, what the GPU is doing.

#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <string>

namespace wattline::stand_in {

/// Names the JSON file that describes the GPUs; see simulated_gpus.hpp.
inline constexpr const char* settings_variable = "WATTLINE_STAND_IN_GPUS";

inline std::string settings_file() {
  const char* path = std::getenv(settings_variable);
  return path != nullptr ? path : "";
}

/// A line for each kernel: its start and, once it has one, its end on `now_s`'s clock.
inline std::string kernel_log() {
  return settings_file() + ".kernels";
}

/// It holds the id of the last process that opened a context.
inline std::string context_marker() {
  return settings_file() + ".context";
}

inline void open_context() {
  [[maybe_unused]] static const bool written = (std::ofstream(context_marker()) << ::getpid()).good();
}

inline bool has_open_context() {
  pid_t process = 0;
  return std::ifstream(context_marker()) >> process && ::kill(process, 0) == 0;
}

inline double now_s() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace wattline::stand_in
