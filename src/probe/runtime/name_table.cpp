#include "probe/runtime/name_table.hpp"

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <new>

#include "probe/pages.hpp"
#include "probe/undisturbed.hpp"
#include "wire/hash.hpp"

namespace wattline::probe {

void NameTable::release() {
  while (block_ != nullptr) {
    Block* previous = block_->previous;
    ::munmap(block_, block_->bytes);
    block_ = previous;
  }
  *this = {};
}

NameTable::Entry* NameTable::find_entry(std::string_view text, wire::NameKind kind) {
  // One text has another hash for each kind, and so another entry.
  const std::uint64_t hash = wire::hash_of(text) + static_cast<std::uint64_t>(kind);
  if (slots_ != nullptr) {
    if (Entry* known = *slot_for(text, hash)) return known;
  }
  if (entry_count_ == wire::max_names || (2 * entry_count_ >= slot_count_ && !grow())) return nullptr;
  Entry* entry = make_entry(text, hash);
  if (entry == nullptr) return nullptr;
  entry->name.kind = kind;
  *slot_for(text, hash) = entry;
  ++entry_count_;
  return entry;
}

NameTable::Entry** NameTable::slot_for(std::string_view text, std::uint64_t hash) const {
  for (std::uint64_t position = hash;; ++position) {
    Entry** slot = &slots_[position & (slot_count_ - 1)];
    if (*slot == nullptr || ((*slot)->hash == hash && (*slot)->text == text)) return slot;
  }
}

NameTable::Entry* NameTable::make_entry(std::string_view text, std::uint64_t hash) {
  const bool too_long = text.size() > wire::max_payload_bytes;
  void* memory = allocate(sizeof(Entry) + text.size() + 1 + (too_long ? wire::max_payload_bytes + 1 : 0));
  if (memory == nullptr) return nullptr;
  char* copy = static_cast<char*>(memory) + sizeof(Entry);
  std::copy(text.begin(), text.end(), copy);
  auto* entry = new (memory) Entry{.text = {copy, text.size()}, .hash = hash};
  entry->name.text = entry->text;
  if (too_long) {
    // The hash keeps apart names that differ only after the cut.
    constexpr std::size_t suffix_bytes = 3 + 16;
    char* cut = copy + text.size() + 1;
    char* suffix = std::copy_n(text.begin(), wire::max_payload_bytes - suffix_bytes, cut);
    std::snprintf(suffix, suffix_bytes + 1, "...%016" PRIx64, hash);
    entry->name.text = {cut, wire::max_payload_bytes};
  }
  return entry;
}

bool NameTable::grow() {
  const std::size_t count = std::max<std::size_t>(256, 2 * slot_count_);
  void* memory = allocate(count * sizeof(void*));
  if (memory == nullptr) return false;
  Entry** old_slots = slots_;
  const std::size_t old_count = slot_count_;
  slots_ = static_cast<Entry**>(memory);
  slot_count_ = count;
  for (std::size_t index = 0; old_slots != nullptr && index < old_count; ++index) {
    if (Entry* entry = old_slots[index]) *slot_for(entry->text, entry->hash) = entry;
  }
  return true;
}

/// Zeroed memory that lasts until `release`.
void* NameTable::allocate(std::size_t bytes) {
  constexpr std::size_t usual_block_bytes = std::size_t{256} << 10;
  bytes = wire::words_for(bytes) * 8;
  if (block_ == nullptr || block_->bytes - block_->used < bytes) {
    const Undisturbed undisturbed;
    const std::size_t block_bytes = std::max(usual_block_bytes, sizeof(Block) + bytes);
    void* pages = map_pages(block_bytes);
    if (pages == nullptr) return nullptr;
    block_ = new (pages) Block{block_, block_bytes, sizeof(Block)};
  }
  void* memory = reinterpret_cast<char*>(block_) + block_->used;
  block_->used += bytes;
  return memory;
}

}  // namespace wattline::probe
