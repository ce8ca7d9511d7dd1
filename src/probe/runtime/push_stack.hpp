#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "probe/pages.hpp"
#include "probe/undisturbed.hpp"
#include "wire/ring_writer.hpp"

namespace wattline::probe {

/// The regions that a thread has pushed, for interfaces that pop without a name. Each domain nests by itself.
class PushStack {
 public:
  /// False if memory has run out.
  bool push(std::uint64_t domain, wire::RingName* name) {
    if (size_ == capacity_ && !grow()) return false;
    entries_[size_] = {domain, name, depth_of(domain) + 1};
    ++size_;
    return true;
  }

  /// Null where the domain has nothing open.
  wire::RingName* pop(std::uint64_t domain) {
    Entry* entry = innermost_of(domain);
    if (entry == nullptr) return nullptr;
    wire::RingName* name = entry->name;
    std::copy(entry + 1, entries_ + size_, entry);
    --size_;
    return name;
  }

  int depth_of(std::uint64_t domain) const {
    const Entry* entry = innermost_of(domain);
    return entry != nullptr ? entry->depth : 0;
  }

  /// There is no destructor, because after fork the stack may be wiped instead.
  void release() {
    if (entries_ != nullptr) ::munmap(entries_, capacity_ * sizeof(Entry));
    *this = {};
  }

 private:
  struct Entry {
    std::uint64_t domain;
    wire::RingName* name;
    int depth;
  };

  Entry* innermost_of(std::uint64_t domain) const {
    for (std::size_t level = size_; level > 0; --level) {
      if (entries_[level - 1].domain == domain) return &entries_[level - 1];
    }
    return nullptr;
  }

  bool grow() {
    const Undisturbed undisturbed;
    const std::size_t capacity = std::max<std::size_t>(128, 2 * capacity_);
    auto* entries = static_cast<Entry*>(map_pages(capacity * sizeof(Entry)));
    if (entries == nullptr) return false;
    std::copy_n(entries_, size_, entries);
    if (entries_ != nullptr) ::munmap(entries_, capacity_ * sizeof(Entry));
    entries_ = entries;
    capacity_ = capacity;
    return true;
  }

  Entry* entries_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace wattline::probe
