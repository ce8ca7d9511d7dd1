#pragma once

#include <vector>

#include "sensors/discovery.hpp"
#include "sensors/pace.hpp"
#include "sensors/sysfs/polled_file.hpp"

namespace wattline::sysfs {

/// Adds one sensor that reads these files in turn, unless there are none.
void add_file_sensor(NodeSensors& node, std::vector<NumberFile> files, Pace pace);

}  // namespace wattline::sysfs
