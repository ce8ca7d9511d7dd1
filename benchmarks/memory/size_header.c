// A rival design, just enough of it to be timed: each block has its size and owner in 16 bytes before it.
// Blocks from the other functions have none, and are known by the lack of a mark.
#include <stdint.h>
#include <stdlib.h>

#include "libc_heap.h"

typedef struct {
  size_t bytes;
  uint64_t mark;
} Header;

static const uint64_t mark = 0x7761747400000000;
__attribute__((tls_model("initial-exec"))) _Thread_local int64_t live_bytes[2];
__attribute__((tls_model("initial-exec"))) _Thread_local unsigned owner;

static void* stamped(Header* header, size_t bytes) {
  if (header == NULL) return NULL;
  *header = (Header){bytes, mark | owner};
  live_bytes[owner] += (int64_t)bytes;
  return header + 1;
}

static Header* unstamped(void* block) {
  if (block == NULL || (((uint64_t*)block)[-1] & ~UINT64_C(1)) != mark) return NULL;
  Header* header = (Header*)block - 1;
  live_bytes[header->mark & 1] -= (int64_t)header->bytes;
  return header;
}

void* malloc(size_t bytes) {
  return stamped(__libc_malloc(bytes + sizeof(Header)), bytes);
}

void* realloc(void* block, size_t bytes) {
  Header* header = unstamped(block);
  return header != NULL ? stamped(__libc_realloc(header, bytes + sizeof(Header)), bytes)
                        : __libc_realloc(block, bytes);
}

void free(void* block) {
  Header* header = unstamped(block);
  __libc_free(header != NULL ? header : block);
}

// libudev asks, and glibc would take the mark for its own header.
size_t malloc_usable_size(void* block) {
  if (block == NULL) return 0;
  const uint64_t word = ((uint64_t*)block)[-1];
  return (word & ~UINT64_C(1)) == mark ? ((Header*)block - 1)->bytes
                                       : (word & ~UINT64_C(7)) - 8 - (word & 2) * 4;
}
