#pragma once

namespace wattline::cupti {

/// Whether this process's CUPTI is in the probe's hands.
bool holds_cupti();

/// Another tool is about to take CUPTI's buffers: hands over what has finished, and stops.
void give_way();

}  // namespace wattline::cupti
