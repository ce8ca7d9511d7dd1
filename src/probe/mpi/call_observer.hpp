#pragma once

namespace wattline::probe::mpi {

/// What a further preloaded probe exports as `wattline_call_observer`, to follow each thread's outermost
/// call.
struct CallObserver {
  /// `row` lasts. `caller` is an address in the code that made the call.
  void (*enter)(const char* row, const void* caller);
  void (*leave)();
  /// The process has learnt its place in the job.
  void (*placed)(int rank, int size);
};

/// Null where no such probe is loaded.
const CallObserver* find_call_observer();

}  // namespace wattline::probe::mpi
