#pragma once

#include <filesystem>
#include <string_view>

#include "model/calibration.hpp"

// A calibration file is the document of `wattline calibrate --json`. Every later release must open it, so the
// fields that are read here keep their names and meanings.
namespace wattline {

/// The channels that have a response. Throws `Error` for a missing, foreign, damaged or newer file.
Calibration read_calibration_file(const std::filesystem::path& path);

/// Throws `Error` if a calibration cannot be written there, or would replace anything but a calibration.
void check_calibration_target(const std::filesystem::path& path);

/// Throws `Error` like `check_calibration_target`.
void write_calibration_file(const std::filesystem::path& path, std::string_view document);

}  // namespace wattline
