#pragma once

#include <string>

#include "analysis/calibrate/calibrate.hpp"

namespace wattline {

/// The `wattline.calibrate/1` document. It is the calibration file too: see store/calibration_file.hpp.
std::string render_calibration_json(const CalibrationResult& result);

}  // namespace wattline
