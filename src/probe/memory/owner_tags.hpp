#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace wattline::probe::memory {

/// Which call and library allocated one of MPI's blocks. Zero is a block of the program's.
using Tag = std::uint16_t;

/// A tag for each address at which a block can start, outside the heap and without a lock. Only the pages
/// that have held one of MPI's tags take memory.
class OwnerTags {
 public:
  /// Blocks start at least 2^`spacing_bits` bytes apart. False without room for the table.
  bool start(unsigned spacing_bits);

  /// Null where MPI has never had a block nearby.
  Tag* find(const void* block) const {
    const auto address = reinterpret_cast<std::uintptr_t>(block);
    Tag* leaf = leaves_[(address >> leaf_bits) & (leaf_count - 1)].load(std::memory_order_acquire);
    return leaf != nullptr ? leaf + ((address & leaf_mask) >> spacing_bits_) : nullptr;
  }

  /// Null if memory has run out.
  Tag* find_or_make(const void* block);

 private:
  static constexpr unsigned leaf_bits = 26;
  static constexpr std::uintptr_t leaf_mask = (std::uintptr_t{1} << leaf_bits) - 1;
  /// Linux maps nothing above 48 bits unless it is asked to.
  static constexpr std::size_t leaf_count = std::size_t{1} << (48 - leaf_bits);

  std::atomic<Tag*>* leaves_ = nullptr;
  unsigned spacing_bits_ = 0;
};

extern constinit OwnerTags owner_tags;

}  // namespace wattline::probe::memory
