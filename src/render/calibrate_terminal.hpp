#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/calibrate/calibrate.hpp"
#include "render/terminal_style.hpp"

namespace wattline {

struct CalibrationView {
  /// The words after `wattline calibrate` that would give this result again.
  std::vector<std::string> arguments;
  std::optional<std::string> saved_as;
};

/// A table for each meter, then the warnings and the next command.
std::string render_calibration(const CalibrationResult& result, const CalibrationView& view,
                               const TerminalStyle& style);

}  // namespace wattline
