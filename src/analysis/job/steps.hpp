#pragma once

#include "analysis/job/node_clocks.hpp"
#include "analysis/report/report.hpp"

namespace wattline {

/// When each of the report's nodes was measured in each step.
std::vector<NodeSpan> spans_of(const Report& report);

/// Moves each node's times onto the common clock.
void correct_clocks(const ClockErrors& errors, Report& report);
/// For errors that launching cannot explain.
void warn_of_clocks(const ClockErrors& errors, Report& report);

/// Makes `steps` and `between_steps_s` from the nodes, and puts nodes and ranks in the order of their steps.
void sum_up_steps(Report& report);

}  // namespace wattline
