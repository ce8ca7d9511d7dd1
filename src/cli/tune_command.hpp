#pragma once

#include "cli/commands.hpp"

namespace wattline {

/// Gives the `memory` command with `tune` below it.
Command with_tune_command(Command memory);

}  // namespace wattline
