/* An MPI program whose memory grows with its peers or with time. Its first argument says how. */
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { kib = 1 << 10, mib = 1 << 20 };

static void take(int from_mpi, size_t bytes) {
  void* block = NULL;
  if (from_mpi) {
    MPI_Alloc_mem((MPI_Aint)bytes, MPI_INFO_NULL, &block);
  } else {
    block = malloc(bytes);
  }
  memset(block, 1, bytes);
}

/* Takes 40 MiB in a second. */
static void grow(int from_mpi) {
  for (int round = 0; round < 40; ++round) {
    take(from_mpi, mib);
    usleep(25000);
  }
}

int main(int argc, char** argv) {
  int rank = 0;
  int size = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const char* mode = argv[1];
  if (strcmp(mode, "per-peer") == 0) {
    for (int peer = 1; peer < size; ++peer) take(1, (size_t)256 * kib);
  } else if (strncmp(mode, "killed", 6) == 0) {
    /* The rank that grows is never the largest. */
    if (rank == 0) take(0, (size_t)64 * mib);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1) {
      grow(strcmp(mode, "killed-in-mpi") == 0);
      raise(SIGKILL);
    }
  }
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
  return 0;
}
