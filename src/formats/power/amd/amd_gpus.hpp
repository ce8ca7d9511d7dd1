#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "formats/power/log_table.hpp"

namespace wattline::formats {

/// The firmware's 16-bit "no reading" is 65535, and older tools print it.
inline constexpr double most_amd_watts = 65'534;

/// Under the names of amd-smi's `metric` and `monitor`, and of rocm-smi. Of the gauges, the promptest is
/// first.
inline constexpr std::array<KnownField, 9> amd_fields{{
    {"socket_power", watts, {}, most_amd_watts},
    {"current_socket_power", watts, {}, most_amd_watts},
    {"current_socket_graphics_package_power", watts, {}, most_amd_watts},
    {"power_usage", watts, {}, most_amd_watts},
    {"average_socket_power", watts, {}, most_amd_watts},
    {"average_graphics_package_power", watts, {}, most_amd_watts},
    {"power", watts, {}, most_amd_watts},
    {"total_energy_consumption", joules},
    {"accumulated_energy", {Quantity::energy, 1e-6}},
}};

/// Keeps a field that says which GPU this is; others are ignored.
void note_amd_fact(Device& gpu, std::string_view key, std::string_view value);

/// Gives each sensor one meter, however many dies or partitions report it. `gpus` runs beside the log's
/// devices.
Recording finish_amd_log(PowerLog& log, std::vector<Device> gpus);

}  // namespace wattline::formats
