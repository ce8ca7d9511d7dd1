#pragma once

#include <filesystem>

#include "analysis/sensor_survey.hpp"

namespace wattline {

/// Finds this node's sensors and samples them for a second or so. It does not wait for one that hangs.
SensorSurvey survey_this_node(const std::filesystem::path& sysroot);

}  // namespace wattline
