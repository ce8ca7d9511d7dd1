#pragma once

#include <string>

#include "analysis/sensor_survey.hpp"

namespace wattline {

std::string render_sensors_json(const SensorSurvey& survey);

}  // namespace wattline
