// A step that can open only some of a node's cards numbers them from zero, so two steps' "gpu0" may differ.
#pragma once

#include <span>
#include <string>

#include "analysis/report/report.hpp"

namespace wattline {

/// The same for one physical meter in the report of each step on a node.
std::string identity_of(const std::string& meter, const Report& part);

/// Gives each physical meter one name throughout the reports of a node's steps.
void unify_meter_names(std::span<Report> parts);

/// Leaves one row for each meter of a node that its steps treat alike.
void add_up_meters_over_steps(std::vector<MeterRow>& meters);

}  // namespace wattline
