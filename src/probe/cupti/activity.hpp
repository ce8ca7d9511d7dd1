// CUPTI's buffers of finished kernels and copies, and their way into the rings.
#pragma once

#include <cstdint>

#include "probe/cupti/cupti_abi.hpp"

namespace wattline::cupti {

/// Gives CUPTI its clock and its buffers. `api` must last.
Result receive_activity(const Api& api);

/// Turns the recording of kernels and copies on or off.
Result switch_activity(bool on);

bool has_received_work();

}  // namespace wattline::cupti
