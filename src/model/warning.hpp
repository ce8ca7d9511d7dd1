#pragma once

#include <string>
#include <vector>

namespace wattline {

struct Warning {
  std::string code;     ///< Stable, lower case with hyphens. Scripts match on it.
  std::string message;  ///< What happened, what it does to the numbers, and the remedy.

  bool operator==(const Warning&) const = default;
};

using Warnings = std::vector<Warning>;

}  // namespace wattline
