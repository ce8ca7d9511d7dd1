#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/time.hpp"

namespace wattline {

/// When a step ran on a node, by that node's calendar clock.
struct NodeSpan {
  std::string step;
  std::string node;
  Interval when;
};

/// By node: how far its clock is ahead of the others'.
using ClockErrors = std::map<std::string, Nanos>;

/// A step's nodes run at the same time, so each clock is moved by the least that puts its node's span within
/// the longest. The median node keeps its date. Nodes that share no step are taken as they are.
ClockErrors find_clock_errors(const std::vector<NodeSpan>& spans);

}  // namespace wattline
