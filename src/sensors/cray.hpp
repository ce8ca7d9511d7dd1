#pragma once

#include <string_view>

/// The ids of the meters of a Cray node, which other sources' meters are placed under.
namespace wattline::cray_meter {

inline constexpr const char* node = "node";
inline constexpr const char* cpu = "cpu";
inline constexpr const char* memory = "memory";
inline constexpr std::string_view accelerator_prefix = "accel";

}  // namespace wattline::cray_meter
