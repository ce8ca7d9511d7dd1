// Preloaded, it stands in for an MPICH that was built with performance variables. It has one rank.
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#ifdef MPICH
static int users = 0;
static unsigned queue_length = 5;

// wattline tells the ABI by this name.
int MPIR_Dup_fn(MPI_Comm comm, int key, void* state, void* value, void* copy, int* copied) {
  return MPI_SUCCESS;
}

int PMPI_Initialized(int* flag) {
  *flag = 1;
  return MPI_SUCCESS;
}

int MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  return MPI_SUCCESS;
}

int PMPI_Comm_rank(MPI_Comm comm, int* rank) {
  return *rank = 0;
}

int MPI_Comm_rank(MPI_Comm comm, int* rank) {
  queue_length = 3;
  return *rank = 0;
}

int MPI_Finalize(void) {
  return MPI_SUCCESS;
}

int PMPI_T_init_thread(int required, int* provided) {
  ++users;
  return MPI_SUCCESS;
}

int PMPI_T_pvar_get_index(const char* name, int of_class, int* index) {
  if (users == 0) return MPI_T_ERR_NOT_INITIALIZED;
  *index = strcmp(name, "posted_recvq_length") == 0;
  return strstr(name, "_recvq_length") && of_class == MPI_T_PVAR_CLASS_LEVEL ? 0 : MPI_T_ERR_INVALID_NAME;
}

// The second variable has a binding that wattline does not expect.
int PMPI_T_pvar_get_info(int index, char* name, int* name_length, int* verbosity, int* of_class,
                         MPI_Datatype* datatype, MPI_T_enum* enumeration, char* description,
                         int* description_length, int* binding, int* read_only, int* continuous,
                         int* atomic) {
  *datatype = MPI_UNSIGNED;
  *binding = index == 0 ? MPI_T_BIND_NO_OBJECT : MPI_T_BIND_MPI_WIN;
  *continuous = 1;
  return MPI_SUCCESS;
}

int PMPI_T_pvar_session_create(MPI_T_pvar_session* session) {
  *session = malloc(1 << 20);
  return MPI_SUCCESS;
}

int PMPI_T_pvar_handle_alloc(MPI_T_pvar_session session, int index, void* object, MPI_T_pvar_handle* handle,
                             int* count) {
  if (index != 0) abort();
  *handle = (MPI_T_pvar_handle)&queue_length;
  *count = 1;
  return MPI_SUCCESS;
}

int PMPI_T_pvar_read(MPI_T_pvar_session session, MPI_T_pvar_handle handle, void* value) {
  memcpy(value, handle, sizeof(queue_length));
  return MPI_SUCCESS;
}
#endif
