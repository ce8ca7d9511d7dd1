#pragma once

namespace wattline::probe::rocm {

/// Records the ROCTx ranges that the preloaded probe does not see, such as those called through ctypes.
void trace_markers();

}  // namespace wattline::probe::rocm
