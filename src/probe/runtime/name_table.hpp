#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "wire/ring_writer.hpp"

namespace wattline::probe {

/// The names that one thread has used, by content and kind. A lookup gives null if memory has run out.
class NameTable {
 public:
  wire::RingName* find(const char* text, wire::NameKind kind) {
    // The address only suggests an entry, since the caller may have put another name in its buffer.
    Entry*& recent = recent_[(reinterpret_cast<std::uintptr_t>(text) * 0x9e3779b97f4a7c15) >> 56];
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): an entry's text is followed by NUL.
    if (recent == nullptr || std::strcmp(recent->text.data(), text) != 0 || recent->name.kind != kind) {
      recent = find_entry(text, kind);
    }
    return recent != nullptr ? &recent->name : nullptr;
  }

  /// `text` holds no NUL.
  wire::RingName* find(std::string_view text, wire::NameKind kind) {
    Entry* entry = find_entry(text, kind);
    return entry != nullptr ? &entry->name : nullptr;
  }

  /// Frees all memory. There is no destructor, because after fork the table may be wiped instead.
  void release();

 private:
  struct Entry {
    wire::RingName name;
    std::string_view text;  ///< In full, and followed by NUL.
    std::uint64_t hash = 0;
  };
  struct Block {
    Block* previous = nullptr;
    std::size_t bytes = 0;
    std::size_t used = 0;
  };

  Entry* find_entry(std::string_view text, wire::NameKind kind);
  Entry** slot_for(std::string_view text, std::uint64_t hash) const;
  Entry* make_entry(std::string_view text, std::uint64_t hash);
  bool grow();
  void* allocate(std::size_t bytes);

  std::array<Entry*, 256> recent_{};
  Entry** slots_ = nullptr;  ///< Open addressing, at most half full.
  std::size_t slot_count_ = 0;
  std::size_t entry_count_ = 0;
  Block* block_ = nullptr;
};

}  // namespace wattline::probe
