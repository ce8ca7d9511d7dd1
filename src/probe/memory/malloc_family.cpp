#include <malloc.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>

#include "probe/memory/accounting.hpp"

using namespace wattline::probe::memory;
using wattline::wire::HeapCall;

namespace {

/// One of the rarer functions, found at its first call.
template <typename Function>
class Rare {
 public:
  explicit constexpr Rare(const char* symbol) : symbol_(symbol) {}

  Function* get() {
    if (function_.load(std::memory_order_acquire) == nullptr) {
      find_allocator();
      function_.store(reinterpret_cast<Function*>(next_definition(symbol_)), std::memory_order_release);
    }
    return function_.load(std::memory_order_acquire);
  }

  /// An allocator that lacks the function leaves it to libc, whose blocks it cannot measure.
  void* charged(void* block, const void* caller) {
    const bool is_allocators = next_allocator.code.holds(reinterpret_cast<const void*>(get()));
    return is_allocators ? charge(block, HeapCall::memalign, caller) : block;
  }

 private:
  const char* symbol_;
  std::atomic<Function*> function_ = nullptr;
};

void* reallocate(void* block, std::size_t bytes, const void* caller) {
  const Tag tag = discharge(block);
  void* moved = next_allocator.realloc(block, bytes);
  // With a size of zero, null means that the block was freed.
  if (moved == nullptr && bytes != 0) recharge(block, tag);
  return charge(moved, HeapCall::realloc, caller);
}

}  // namespace

#define WATTLINE_CALLER __builtin_return_address(0)
#pragma GCC visibility push(default)
extern "C" {

void* malloc(std::size_t bytes) noexcept {
  return charge(next_allocator.malloc(bytes), HeapCall::malloc, WATTLINE_CALLER);
}

void* calloc(std::size_t count, std::size_t bytes) noexcept {
  return charge(next_allocator.calloc(count, bytes), HeapCall::calloc, WATTLINE_CALLER);
}

void free(void* block) noexcept {
  if (discharge(block) != 0) count_mpi_call(HeapCall::free);
  next_allocator.free(block);
}

void* realloc(void* block, std::size_t bytes) noexcept {
  return reallocate(block, bytes, WATTLINE_CALLER);
}

void* reallocarray(void* block, std::size_t count, std::size_t each) noexcept {
  std::size_t bytes = 0;
  if (!__builtin_mul_overflow(count, each, &bytes)) return reallocate(block, bytes, WATTLINE_CALLER);
  errno = ENOMEM;
  return nullptr;
}

int posix_memalign(void** block, std::size_t alignment, std::size_t bytes) noexcept {
  static constinit Rare<int(void**, std::size_t, std::size_t)> next("posix_memalign");
  const int error = next.get()(block, alignment, bytes);
  if (error == 0) next.charged(*block, WATTLINE_CALLER);
  return error;
}

void* aligned_alloc(std::size_t alignment, std::size_t bytes) noexcept {
  static constinit Rare<void*(std::size_t, std::size_t)> next("aligned_alloc");
  return next.charged(next.get()(alignment, bytes), WATTLINE_CALLER);
}

void* memalign(std::size_t alignment, std::size_t bytes) noexcept {
  static constinit Rare<void*(std::size_t, std::size_t)> next("memalign");
  return next.charged(next.get()(alignment, bytes), WATTLINE_CALLER);
}

void* valloc(std::size_t bytes) noexcept {
  static constinit Rare<void*(std::size_t)> next("valloc");
  return next.charged(next.get()(bytes), WATTLINE_CALLER);
}

void* pvalloc(std::size_t bytes) noexcept {
  static constinit Rare<void*(std::size_t)> next("pvalloc");
  return next.charged(next.get()(bytes), WATTLINE_CALLER);
}
}
#pragma GCC visibility pop
