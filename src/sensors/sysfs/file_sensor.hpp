#pragma once

#include <vector>

#include "sensors/discovery.hpp"
#include "sensors/pace.hpp"
#include "sensors/sysfs/polled_file.hpp"

namespace wattline::sysfs {

/// Adds one sensor that reads these files in turn, unless there are none.
void add_file_sensor(NodeSensors& node, std::vector<NumberFile> files, Pace pace,
                     std::optional<ReadBudget> budget = std::nullopt);

/// If the file holds a power cap, notes it on the meter and adds a channel that follows it to `caps`.
void add_power_cap(Inventory& inventory, Meter& meter, std::string_view source,
                   const std::filesystem::path& file, double watts_per_unit, std::vector<NumberFile>& caps);

/// Power caps change by an administrator's hand, if at all.
inline constexpr Pace power_cap_pace{.shortest = second};

}  // namespace wattline::sysfs
