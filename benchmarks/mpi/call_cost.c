// Prints the nanoseconds that the probe adds to four kinds of call. The baseline is the same function of the
// library, called by its address in the same process.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { rounds = 1001, flood = 2000, sparse = 40 };

typedef struct {
  __typeof__(&MPI_Iprobe) iprobe;
  __typeof__(&MPI_Sendrecv) sendrecv;
} Functions;

static double now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static double poll_ns(Functions functions, int calls) {
  int flag = 0;
  const double start = now_ns();
  for (int count = 0; count < calls; ++count)
    functions.iprobe(0, 1, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
  return (now_ns() - start) / calls;
}

// A millisecond without calls lets the probe's pages leave the caches and the TLB.
static double cold_poll_ns(Functions functions, int calls) {
  for (const double start = now_ns(); now_ns() < start + 1e6;) {
  }
  return poll_ns(functions, calls);
}

// The few calls that follow are no flood, and each is written by itself.
static double sparse_poll_ns(Functions functions, int calls) {
  cold_poll_ns(functions, 1);
  return poll_ns(functions, calls);
}

static double exchange_ns(Functions functions, int calls) {
  int sent = 0;
  int received = 0;
  const double start = now_ns();
  for (int count = 0; count < calls; ++count)
    functions.sendrecv(&sent, 1, MPI_INT, 0, 2, &received, 1, MPI_INT, 0, 2, MPI_COMM_WORLD,
                       MPI_STATUS_IGNORE);
  return (now_ns() - start) / calls;
}

static int compare(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

static double added_ns(double (*measure)(Functions, int), int calls) {
  void* library = dlopen("libmpi.so.40", RTLD_LAZY | RTLD_NOLOAD);
  const Functions bare = {dlsym(library, "PMPI_Iprobe"), dlsym(library, "PMPI_Sendrecv")};
  const Functions wrapped = {MPI_Iprobe, MPI_Sendrecv};
  double added[rounds];
  for (int round = 0; round < rounds; ++round) added[round] = measure(wrapped, calls) - measure(bare, calls);
  qsort(added, rounds, sizeof(added[0]), compare);
  return added[rounds / 2];
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const double flooded = added_ns(poll_ns, flood);
  const double single = added_ns(sparse_poll_ns, sparse);
  const double exchanged = added_ns(exchange_ns, flood);
  printf("%f %f %f %f", flooded, single, exchanged, added_ns(cold_poll_ns, 1));
  return MPI_Finalize();
}
