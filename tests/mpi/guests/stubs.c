// A module with serial stubs of its own, as MUMPS has. Its handles would crash a real MPI.
#include <stdio.h>
#include <stdlib.h>

int MPI_Barrier(int comm);

int MPI_Init(int* argc, char*** argv) {
  return argc != NULL || argv != NULL;
}

int MPI_Comm_size(int comm, int* size) {
  *size = comm;
  return 0;
}

// Not MPI's, though Fortran's MPI_Test has this name.
double mpi_test(int a, int b, int c, int d, int e, int f, double g) {
  return a + b + c + d + e + f + g;
}

void run(void) {
  int size = 0;
  MPI_Init(NULL, NULL);
  MPI_Comm_size(77, &size);
  printf("stubs: %d, %g\n", size, mpi_test(1, 2, 3, 4, 5, 6, 0.5));
  if (getenv("CALL_BARRIER") != NULL && MPI_Barrier(77) != 0) puts("barrier failed");
}
