#pragma once

#include <string>

#include "analysis/sensor_survey.hpp"
#include "render/terminal_style.hpp"

namespace wattline {

std::string render_sensors(const SensorSurvey& survey, const TerminalStyle& style);

}  // namespace wattline
