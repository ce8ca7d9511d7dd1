#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/environment.hpp"

namespace wattline {

using Words = std::vector<std::string>;

/// The commands whose ranks a recording can be carried to.
std::span<const std::string_view> launcher_names();
bool is_launcher(std::string_view command);
bool is_srun(std::string_view command);

/// Where the programs stand in a launcher's command line.
struct LaunchLine {
  std::vector<std::size_t> programs;  ///< One for each part between colons. None for the likes of --help.
  std::string obstacle;               ///< Why nothing can be put before them; else empty.
};

/// An option that is not known takes the next word as its value, unless that `is_program`.
LaunchLine read_launch_line(const Words& line, const std::function<bool(const std::string&)>& is_program);

/// False only where neither the line nor a scheduler names other hosts.
bool may_leave_this_node(const Words& line, const Environment& environment);

/// The line with `prefix` before each of its programs.
Words with_prefix(const Words& line, const LaunchLine& parts, const Words& prefix);

}  // namespace wattline
