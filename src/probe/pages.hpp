#pragma once

#include <sys/mman.h>

#include <cstddef>

namespace wattline::probe {

/// Zeroed memory from outside the program's heap, whose allocator may itself be marked with regions.
/// Null on failure.
inline void* map_pages(std::size_t bytes) {
  void* pages = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return pages == MAP_FAILED ? nullptr : pages;
}

/// The same, but zeroed again in a child, even one that was made without running fork handlers.
inline void* map_pages_wiped_on_fork(std::size_t bytes) {
  void* pages = map_pages(bytes);
  if (pages != nullptr) ::madvise(pages, bytes, MADV_WIPEONFORK);
  return pages;
}

}  // namespace wattline::probe
