// The allocator that the program would have used: libc's, or one such as jemalloc that it links or preloads.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "probe/mpi/loaded_object.hpp"

namespace wattline::probe::memory {

struct Allocator {
  enum class Sizes : std::uint8_t {
    unknown,  ///< It cannot tell a block's size, or is a sanitizer's. Nothing is counted.
    in_header,
    by_call,
  };

  void* (*malloc)(std::size_t);
  void (*free)(void*);
  void* (*calloc)(std::size_t, std::size_t);
  void* (*realloc)(void*, std::size_t);
  std::size_t (*usable_size)(void*);
  Sizes sizes;
  mpi::AddressRange code;

  std::int64_t size_of(void* block) const {
    if (sizes != Sizes::in_header) return size_by_call(block);
    return static_cast<std::int64_t>(size_in_header(block));
  }

  std::int64_t size_by_call(void* block) const;

  /// glibc keeps a chunk's size in the word before it, with three flags. A mapped chunk has one more word.
  static std::size_t size_in_header(const void* block) {
    std::size_t word = 0;
    std::memcpy(&word, static_cast<const char*>(block) - sizeof(word), sizeof(word));
    return (word & ~std::size_t{7}) - sizeof(word) - (word & 2) * 4;
  }
};

/// Until the first call, its functions are stand-ins that fill it in.
extern constinit Allocator next_allocator;

/// Fills it in, unless that is done. It allocates nothing through the probe.
void find_allocator();

/// Whether the address lies in a library that the program started with, and so is never unloaded.
bool is_permanent(const void* address);

/// The definition of a function that the probe hides; null if no loaded library has one.
void* next_definition(const char* symbol);

/// The same, remembered in `known`.
template <typename Function>
Function* next_of(std::atomic<Function*>& known, const char* symbol) {
  if (known == nullptr) known = reinterpret_cast<Function*>(next_definition(symbol));
  return known;
}

}  // namespace wattline::probe::memory
