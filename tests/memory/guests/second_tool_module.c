// Another MPI_T tool, which goes on by a profiling name in one function and by dlsym in another.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

int MPI_T_pvar_read(MPI_T_pvar_session session, MPI_T_pvar_handle handle, void* value) {
  const int status = PMPI_T_pvar_read(session, handle, value);
  if (status == MPI_SUCCESS) fputs("tool saw a read\n", stderr);
  return status;
}

int MPI_T_pvar_get_num(int* count) {
  int (*next)(int*) = NULL;
  *(void**)&next = dlsym(RTLD_NEXT, "MPI_T_pvar_get_num");
  fputs("tool saw a count\n", stderr);
  return next(count);
}
