// Notes, on the thread that makes it, each call that queues work on a device.
#pragma once

#include "probe/cupti/cupti_abi.hpp"

namespace wattline::cupti {

/// Takes CUPTI's one subscription.
Result subscribe(const Api& api, Subscriber& subscriber);

/// False if CUPTI would report no call.
bool watch_launches(const Api& api, Subscriber subscriber, bool on);

bool has_seen_launches();

}  // namespace wattline::cupti
