// A rival design, just enough of it to be timed: a table from each block's address to its size and owner,
// with a lock for each bucket. It never grows, which flatters it.
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

#include "libc_heap.h"

enum { bucket_bits = 19, slots = 7 };

typedef struct {
  atomic_flag locked;
  struct {
    void* block;
    size_t bytes_and_owner;
  } entries[slots];
} Bucket;

static Bucket buckets[1 << bucket_bits];
__attribute__((tls_model("initial-exec"))) _Thread_local int64_t live_bytes[2];
__attribute__((tls_model("initial-exec"))) _Thread_local unsigned owner;

// Puts `block` in the place of `wanted`, and gives what was stored with that.
static size_t replace(void* key, const void* wanted, void* block, size_t value) {
  Bucket* bucket = &buckets[(uintptr_t)key * 0x9e3779b97f4a7c15 >> (64 - bucket_bits)];
  while (atomic_flag_test_and_set_explicit(&bucket->locked, memory_order_acquire)) {
  }
  size_t found = 0;
  for (int slot = 0; slot < slots; ++slot) {
    if (bucket->entries[slot].block != wanted) continue;
    found = bucket->entries[slot].bytes_and_owner;
    bucket->entries[slot].block = block;
    bucket->entries[slot].bytes_and_owner = value;
    break;
  }
  atomic_flag_clear_explicit(&bucket->locked, memory_order_release);
  return found;
}

void* malloc(size_t bytes) {
  void* block = __libc_malloc(bytes);
  replace(block, NULL, block, bytes << 1 | owner);
  live_bytes[owner] += (int64_t)bytes;
  return block;
}

void free(void* block) {
  const size_t found = replace(block, block, NULL, 0);
  live_bytes[found & 1] -= (int64_t)(found >> 1);
  __libc_free(block);
}
