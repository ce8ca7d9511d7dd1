#pragma once

#include <string_view>

namespace wattline {

/// Whether the MPI function of this C name returns only when other ranks have done their part, or is spun on
/// until they have. Start-up and file calls are not counted: they wait for other things.
bool is_waiting_call(std::string_view name);

}  // namespace wattline
