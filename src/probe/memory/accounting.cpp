#include "probe/memory/accounting.hpp"

#include <pthread.h>

#include <utility>

#include "probe/memory/callers.hpp"

namespace wattline::probe::memory {
namespace {

constexpr unsigned library_bits = 7;
static_assert(wire::most_libraries == 1U << library_bits && wire::most_calls << library_bits == 1U << 16);

pthread_key_t exit_key;
bool has_exit_key = false;
bool is_loading = true;

void on_thread_exit(void* /*unused*/) {
  // What the thread frees from now on must not be left pending.
  this_thread.slack = 0;
  this_thread.flush();
}

/// A preloaded library is initialised after those that the program links.
[[gnu::constructor]] void end_loading() {
  find_allocator();
  has_exit_key = ::pthread_key_create(&exit_key, on_thread_exit) == 0;
  is_loading = false;
  this_thread.start(false);
}

}  // namespace

constinit thread_local ThreadAccount this_thread;

void ThreadAccount::flush() {
  if (pending != 0) memory_file().now.app.add(std::exchange(pending, 0));
}

void ThreadAccount::start(bool for_mpi) {
  is_mpi_thread = for_mpi;
  call = for_mpi ? on_mpi_threads : 0;
  if (has_exit_key && ::pthread_setspecific(exit_key, this) == 0) slack = std::int64_t{64} << 10;
}

void change_mpi_bytes(Tag tag, std::int64_t bytes) {
  wire::HeapFigures& figures = memory_file().now;
  figures.mpi.add(bytes);
  figures.by_call[tag >> library_bits].add(bytes);
  figures.by_library[tag & (wire::most_libraries - 1)].add(bytes);
}

void charge_by_caller(void* block, std::int64_t bytes, wire::HeapCall kind, const void* caller) {
  // A thread that libc made for itself.
  if (this_thread.call == while_loading && !is_loading) this_thread.call = 0;
  const std::uint32_t call = this_thread.call;
  const std::uint32_t library = call != 0 ? mpi_library_behind(caller, call != while_loading) : 0;
  Tag* place = library != 0 ? owner_tags.find_or_make(block) : nullptr;
  if (place == nullptr) return this_thread.add(bytes);
  *place = static_cast<Tag>(call << library_bits | library);
  change_mpi_bytes(*place, bytes);
  count_mpi_call(kind);
}

void recharge(void* block, Tag tag) {
  if (block == nullptr || !is_counting()) return;
  if (tag == 0) return this_thread.add(next_allocator.size_of(block));
  *owner_tags.find(block) = tag;
  change_mpi_bytes(tag, next_allocator.size_of(block));
}

}  // namespace wattline::probe::memory
