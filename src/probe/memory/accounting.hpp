// Charges each block to whoever allocated it. The program's way is short, and touches no shared line.
#pragma once

#include <cstdint>

#include "probe/memory/allocator.hpp"
#include "probe/memory/figures.hpp"
#include "probe/memory/owner_tags.hpp"

namespace wattline::probe::memory {

struct ThreadAccount {
  /// The program's bytes that this thread has not yet added to the figures, and how many there may be.
  std::int64_t pending = 0;
  std::int64_t slack = 0;
  /// The position in `by_call` that MPI's blocks go to. Zero where the thread runs the program.
  std::uint32_t call = while_loading;
  bool is_mpi_thread = false;

  void add(std::int64_t bytes) {
    pending += bytes;
    if (static_cast<std::uint64_t>(pending + slack) > static_cast<std::uint64_t>(2 * slack)) [[unlikely]] {
      flush();
    }
  }
  void flush();
  /// A thread that nobody has started in this way adds every change at once.
  void start(bool for_mpi);
};

// The library is preloaded, so it has room in the static TLS block, where no access calls malloc.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local ThreadAccount this_thread;

/// For a block that was allocated during an MPI call, on one of MPI's threads, or before main.
void charge_by_caller(void* block, std::int64_t bytes, wire::HeapCall kind, const void* caller);
void change_mpi_bytes(Tag tag, std::int64_t bytes);

inline bool is_counting() {
  return next_allocator.sizes != Allocator::Sizes::unknown;
}

/// Gives `block` back, which may be null.
[[gnu::always_inline]] inline void* charge(void* block, wire::HeapCall kind, const void* caller) {
  if (block == nullptr || !is_counting()) [[unlikely]] {
    return block;
  }
  const std::int64_t bytes = next_allocator.size_of(block);
  if (this_thread.call == 0) [[likely]] {
    this_thread.add(bytes);
  } else {
    charge_by_caller(block, bytes, kind, caller);
  }
  return block;
}

/// Call it before the block is freed, after which another thread may get its address. Gives its tag.
[[gnu::always_inline]] inline Tag discharge(void* block) {
  if (block == nullptr || !is_counting()) [[unlikely]] {
    return 0;
  }
  const std::int64_t bytes = next_allocator.size_of(block);
  Tag* place = owner_tags.find(block);
  const Tag tag = place != nullptr ? *place : 0;
  if (tag == 0) [[likely]] {
    this_thread.add(-bytes);
  } else {
    *place = 0;
    change_mpi_bytes(tag, -bytes);
  }
  return tag;
}

/// Undoes `discharge`, for a block that realloc has left as it was.
void recharge(void* block, Tag tag);

inline void count_mpi_call(wire::HeapCall kind) {
  memory_file().now.mpi_heap_calls[static_cast<std::size_t>(kind)].fetch_add(1, std::memory_order_relaxed);
}

}  // namespace wattline::probe::memory
