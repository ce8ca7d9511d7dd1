// The C++ library's operator new calls malloc, and so is counted there. That of jemalloc or tcmalloc does
// not, so it is replaced by malloc, with which it is interchangeable. Any other is the program's own, and is
// kept.

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "probe/memory/allocator.hpp"

namespace wattline::probe::memory {
namespace {

using mpi::Word;
/// No form takes more, and a function ignores arguments beyond its own.
using Operator = void*(Word, Word, Word);

class NextOperator {
 public:
  explicit constexpr NextOperator(const char* symbol) : symbol_(symbol) {}

  /// Null where malloc and free are to be used.
  Operator* kept() {
    if (!searched_.load(std::memory_order_acquire)) [[unlikely]] {
      find_allocator();
      void* next = next_definition(symbol_);
      // A C++ library that was loaded later may be unloaded again.
      const bool is_kept = next != nullptr && is_permanent(next) && !replaces_allocators(next);
      kept_.store(is_kept ? reinterpret_cast<Operator*>(next) : nullptr, std::memory_order_relaxed);
      searched_.store(true, std::memory_order_release);
    }
    return kept_.load(std::memory_order_relaxed);
  }

  [[gnu::always_inline]] void* allocate(Word bytes, Word second, Word third, bool is_aligned) {
    if (Operator* next = kept()) return next(bytes, second, third);
    void* block = nullptr;
    if (!is_aligned) {
      block = std::malloc(std::max<Word>(bytes, 1));
    } else if (::posix_memalign(&block, std::max(second, sizeof(void*)), std::max<Word>(bytes, 1)) != 0) {
      block = nullptr;
    }
    // Only the real one can call the new-handler, and throw.
    return block != nullptr ? block
                            : reinterpret_cast<Operator*>(next_definition(symbol_))(bytes, second, third);
  }

  void release(void* block, Word second, Word third) {
    if (Operator* next = kept()) {
      next(reinterpret_cast<Word>(block), second, third);
    } else {
      std::free(block);
    }
  }

 private:
  static bool replaces_allocators(const void* next) {
    return next_allocator.sizes != Allocator::Sizes::unknown && next_allocator.code.holds(next);
  }

  const char* symbol_;
  std::atomic<Operator*> kept_ = nullptr;
  std::atomic<bool> searched_ = false;
};

}  // namespace

// By their mangled names, so that no C++ library is needed to define them.
#define WATTLINE_NEW(name, symbol, is_aligned)                                 \
  [[gnu::visibility("default")]] void* name(Word, Word, Word) __asm__(symbol); \
  void* name(Word bytes, Word second, Word third) {                            \
    static constinit NextOperator next(symbol);                                \
    return next.allocate(bytes, second, third, is_aligned);                    \
  }
#define WATTLINE_DELETE(name, symbol)                                          \
  [[gnu::visibility("default")]] void name(void*, Word, Word) __asm__(symbol); \
  void name(void* block, Word second, Word third) {                            \
    static constinit NextOperator next(symbol);                                \
    next.release(block, second, third);                                        \
  }
#define WATTLINE_OPERATORS(form, new_symbol, delete_symbol)                                  \
  WATTLINE_NEW(new_##form, new_symbol, false)                                                \
  WATTLINE_NEW(new_nothrow_##form, new_symbol "RKSt9nothrow_t", false)                       \
  WATTLINE_NEW(new_aligned_##form, new_symbol "St11align_val_t", true)                       \
  WATTLINE_NEW(new_aligned_nothrow_##form, new_symbol "St11align_val_tRKSt9nothrow_t", true) \
  WATTLINE_DELETE(delete_##form, delete_symbol)                                              \
  WATTLINE_DELETE(delete_sized_##form, delete_symbol "m")                                    \
  WATTLINE_DELETE(delete_nothrow_##form, delete_symbol "RKSt9nothrow_t")                     \
  WATTLINE_DELETE(delete_aligned_##form, delete_symbol "St11align_val_t")                    \
  WATTLINE_DELETE(delete_sized_aligned_##form, delete_symbol "mSt11align_val_t")             \
  WATTLINE_DELETE(delete_aligned_nothrow_##form, delete_symbol "St11align_val_tRKSt9nothrow_t")

WATTLINE_OPERATORS(object, "_Znwm", "_ZdlPv")
WATTLINE_OPERATORS(array, "_Znam", "_ZdaPv")

}  // namespace wattline::probe::memory
