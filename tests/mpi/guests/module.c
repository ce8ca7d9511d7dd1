// A module that brings its MPI late, and tests for a function of MPI 4 by a weak reference.
#include <mpi.h>
#include <stdio.h>

#if MPI_VERSION < 4
int MPI_Parrived(MPI_Request request, int partition, int* flag);
#endif
#pragma weak MPI_Parrived

void run(void) {
  int size = 0;
  MPI_Init(NULL, NULL);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Barrier(MPI_COMM_WORLD);
  printf("module: %d ranks, %s\n", size,
         (MPI_Parrived != NULL) == (MPI_VERSION >= 4) ? "not misled" : "misled");
  MPI_Finalize();
}
