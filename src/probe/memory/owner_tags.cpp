#include "probe/memory/owner_tags.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

namespace wattline::probe::memory {
namespace {

/// By system call, since UCX hooks mmap and may allocate in its hook.
void* map_table(std::size_t bytes) {
  const int kept_errno = errno;
  const long address = ::syscall(SYS_mmap, nullptr, bytes, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (address != -1) {
    // Huge pages would make a sparse table dense. The two flags together are how the recorder knows it in
    // smaps.
    ::syscall(SYS_madvise, address, bytes, MADV_NOHUGEPAGE);
    ::syscall(SYS_madvise, address, bytes, MADV_DONTDUMP);
  }
  errno = kept_errno;
  return address != -1 ? reinterpret_cast<void*>(address) : nullptr;  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

constinit OwnerTags owner_tags;

bool OwnerTags::start(unsigned spacing_bits) {
  spacing_bits_ = spacing_bits;
  leaves_ = static_cast<std::atomic<Tag*>*>(map_table(leaf_count * sizeof(*leaves_)));
  return leaves_ != nullptr;
}

Tag* OwnerTags::find_or_make(const void* block) {
  if (Tag* tag = find(block)) return tag;
  const std::size_t bytes = sizeof(Tag) << (leaf_bits - spacing_bits_);
  auto* leaf = static_cast<Tag*>(map_table(bytes));
  Tag* none = nullptr;
  std::atomic<Tag*>& slot =
      leaves_[(reinterpret_cast<std::uintptr_t>(block) >> leaf_bits) & (leaf_count - 1)];
  if (leaf != nullptr && !slot.compare_exchange_strong(none, leaf)) ::syscall(SYS_munmap, leaf, bytes);
  return find(block);
}

}  // namespace wattline::probe::memory
