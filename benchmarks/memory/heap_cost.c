// Prints what the allocator costs under whatever tool is loaded, in this order:
//   ns for a malloc/free pair, and for glibc's own pair in turns with it
//   ns for a pair by MPI_Alloc_mem, and for an MPI call that allocates nothing
//   resident bytes for each of a million small blocks of the program's, and of MPI's
//   ns to ask the allocator for its total twice, on that heap with every other block freed
#include <malloc.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "libc_heap.h"

enum { rounds = 201, pairs = 2048, blocks = 1000000, block_bytes = 56 };

static double now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static int compare(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

static double median(double* values) {
  qsort(values, rounds, sizeof(values[0]), compare);
  return values[rounds / 2];
}

static double pair_ns(void* (*allocate)(size_t), void (*release)(void*)) {
  const double start = now_ns();
  for (size_t pair = 0; pair < pairs; ++pair) release(allocate(16 + pair % 32 * 16));
  return (now_ns() - start) / pairs;
}

static void* mpi_allocate(size_t bytes) {
  void* block = NULL;
  MPI_Alloc_mem((MPI_Aint)bytes, MPI_INFO_NULL, &block);
  return block;
}

static void mpi_release(void* block) {
  MPI_Free_mem(block);
}

static double call_ns(void) {
  const double start = now_ns();
  for (int call = 0; call < pairs; ++call) MPI_Barrier(MPI_COMM_SELF);
  return (now_ns() - start) / pairs;
}

static double resident_bytes(void) {
  char text[128] = "";
  FILE* file = fopen("/proc/self/statm", "r");
  if (file == NULL || fgets(text, sizeof(text), file) == NULL) abort();
  fclose(file);
  return strtod(strchr(text, ' '), NULL) * (double)sysconf(_SC_PAGESIZE);
}

static void* kept[blocks];

static double bytes_a_block(void* (*allocate)(size_t)) {
  memset(kept, 1, sizeof(kept));
  const double before = resident_bytes();
  for (int block = 0; block < blocks; ++block) kept[block] = memset(allocate(block_bytes), 1, block_bytes);
  return (resident_bytes() - before) / blocks;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  double times[4][rounds];
  for (int round = 0; round < rounds; ++round) {
    times[0][round] = pair_ns(malloc, free);
    times[1][round] = pair_ns(__libc_malloc, __libc_free);
    times[2][round] = pair_ns(mpi_allocate, mpi_release);
    times[3][round] = call_ns();
  }
  printf("costs %f %f %f %f", median(times[0]), median(times[1]), median(times[2]), median(times[3]));
  const double of_mpi = bytes_a_block(mpi_allocate);
  printf(" %f %f", bytes_a_block(malloc), of_mpi);

  for (int block = 0; block < blocks; block += 2) free(kept[block]);
  const double start = now_ns();
  const size_t before = mallinfo2().uordblks;
  const size_t growth = mallinfo2().uordblks - before;
  printf(" %f %zu\n", now_ns() - start, growth);
  return MPI_Finalize();
}
