#pragma once

namespace wattline::probe::memory {

/// Counts the shared file that the thread's MPI call made last, which by now has its size.
void settle_shared_file();

}  // namespace wattline::probe::memory
