// The process's heap figures, and their way to the recorder.
#pragma once

#include <atomic>
#include <cstdint>

#include "wire/memory.hpp"

namespace wattline::probe::memory {

/// Fixed positions in `HeapFigures::by_call`. Zero is none.
inline constexpr std::uint32_t while_loading = 1;
inline constexpr std::uint32_t on_mpi_threads = 2;

extern constinit std::atomic<wire::MemoryFile*> current_file;

/// Private until `share_figures`, and again in a forked child.
inline wire::MemoryFile& memory_file() {
  return *current_file.load(std::memory_order_acquire);
}

/// A name's position in `by_call` or `by_library`, from one. Names beyond their room share the last.
std::uint32_t number_call(const char* name);
std::uint32_t number_library(const char* name);

/// Whether the program's allocator is out of the probe's reach.
bool is_heap_unseen();

/// Hands the figures to the recorder. Call it once.
void share_figures();

/// Gives the recorder the process's mappings as they are now, unless that moment is past.
void note_moment(wire::Moment moment);

}  // namespace wattline::probe::memory
