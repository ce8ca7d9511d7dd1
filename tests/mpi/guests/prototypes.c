// Only preprocessed, so that a test can read what the MPI declares.
#define OMPI_OMIT_MPI1_COMPAT_DECLS 0
#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif
