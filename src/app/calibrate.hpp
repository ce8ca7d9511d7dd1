#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>

#include "analysis/calibrate/calibrate.hpp"
#include "formats/import.hpp"
#include "load/wave_recording.hpp"

// Each function throws `Error`. A calibration does so too if it finds no channel's response.
namespace wattline {

/// From a run, a node file, a trace or a power log. `regions` takes the place of the input's own.
CalibrationResult calibrate_from(const std::filesystem::path& input,
                                 const std::optional<std::filesystem::path>& regions,
                                 const ImportOptions& import);

/// Records square waves on a device, in `kept_run` or a temporary folder, and calibrates from that run.
CalibrationResult calibrate_live(const WaveOptions& options,
                                 const std::optional<std::filesystem::path>& kept_run,
                                 const std::function<void(std::string_view)>& notify);

Calibration load_calibration(const std::filesystem::path& file);
/// Refuses a file that `save_calibration` would refuse, before any time is spent.
void check_can_save_calibration(const std::filesystem::path& file);
void save_calibration(const std::filesystem::path& file, std::string_view document);

}  // namespace wattline
