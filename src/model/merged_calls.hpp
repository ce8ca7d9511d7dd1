#pragma once

#include "model/events.hpp"

namespace wattline {

/// The lane's next `begin` stands for `subject` more calls, whose times its own includes. They were made
/// within a millisecond of it. Releases that know three bits of a type take it for a launch that starts
/// nothing.
inline constexpr EventType more_calls_event{11};

}  // namespace wattline
