// Somebody else's PMPI tool.
#include <mpi.h>
#include <stdio.h>

static int barriers;
static int rank_queries;

int MPI_Barrier(MPI_Comm comm) {
  ++barriers;
  return PMPI_Barrier(comm);
}

int MPI_Comm_rank(MPI_Comm comm, int* rank) {
  ++rank_queries;
  return PMPI_Comm_rank(comm, rank);
}

int MPI_Finalize(void) {
  int size = 0;
  PMPI_Comm_size(MPI_COMM_WORLD, &size);
  printf("tool saw %d barriers and %d rank queries\n", barriers, rank_queries);
  return PMPI_Finalize();
}
