#include "probe/nvtx/texts.hpp"

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "wire/hash.hpp"

namespace wattline::nvtx {
namespace {

/// Its text follows it.
struct Entry {
  Entry* next;

  char* text() { return reinterpret_cast<char*>(this + 1); }
};

/// Without a lock, which a fork could leave held.
std::array<std::atomic<Entry*>, 4096> buckets;

}  // namespace

Utf8::Utf8(const wchar_t* text) {
  std::size_t used = 0;
  for (; text != nullptr && *text != 0 && used + 4 < bytes_.size(); ++text) {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): a negative value becomes the replacement character.
    auto code = static_cast<std::uint32_t>(*text);
    if (code > 0x10ffff || (code >= 0xd800 && code < 0xe000)) code = 0xfffd;
    int following = (code >= 0x80 ? 1 : 0) + (code >= 0x800 ? 1 : 0) + (code >= 0x10000 ? 1 : 0);
    constexpr std::array<std::uint32_t, 4> lead_bits{0, 0xc0, 0xe0, 0xf0};
    bytes_[used++] = static_cast<char>(lead_bits[following] | code >> (6 * following));
    while (following-- > 0) bytes_[used++] = static_cast<char>(0x80 | (code >> (6 * following) & 0x3f));
  }
  bytes_[used] = '\0';
}

const char* interned(const char* text) {
  if (text == nullptr) text = "";
  std::atomic<Entry*>& bucket = buckets[wire::hash_of(text) % buckets.size()];
  for (Entry* first = bucket.load(std::memory_order_acquire);;) {
    for (Entry* entry = first; entry != nullptr; entry = entry->next) {
      if (std::strcmp(entry->text(), text) == 0) return entry->text();
    }
    const std::size_t bytes = std::strlen(text) + 1;
    const int kept_errno = errno;
    auto* added = static_cast<Entry*>(std::malloc(sizeof(Entry) + bytes));
    errno = kept_errno;
    if (added == nullptr) return nullptr;
    added->next = first;
    std::memcpy(added->text(), text, bytes);
    if (bucket.compare_exchange_strong(first, added, std::memory_order_acq_rel)) return added->text();
    std::free(added);
  }
}

}  // namespace wattline::nvtx
