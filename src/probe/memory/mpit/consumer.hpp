// Copies the MPI library's own memory and queue variables to `HeapFigures::variables`.
#pragma once

#include <atomic>
#include <cstdint>

#include "probe/memory/figures.hpp"

namespace wattline::probe::memory::mpit {

/// On leaving a call that may have initialised MPI_COMM_WORLD.
void start_reading_variables();
/// On entering MPI_Finalize, with a last reading.
void stop_reading_variables();
void read_variables();

/// A burst of messages can come and go between two of the recorder's samples, but it raises MPI's peak.
extern constinit std::atomic<std::int64_t> peak_worth_a_reading;

/// On leaving any other call.
inline void read_variables_if_due(const wire::MemoryFile& file) {
  const std::int64_t worth = peak_worth_a_reading.load(std::memory_order_relaxed);
  if (worth == 0) return;
  if (file.variables_wanted.load(std::memory_order_relaxed) != 0 ||
      file.now.mpi.peak.load(std::memory_order_relaxed) >= worth) [[unlikely]] {
    read_variables();
  }
}

}  // namespace wattline::probe::memory::mpit
