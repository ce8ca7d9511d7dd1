// A module with an MPI of its own, whose ABI is none that wattline knows.
#include <stdio.h>

int PMPI_Initialized(int* flag) {
  return *flag = 0;
}

int MPI_T_init_thread(int required, int* provided) {
  *provided = required;
  return 0;
}

int MPI_T_pvar_get_num(int* count) {
  *count = 3;
  return 0;
}

void run(void) {
  int number = 0;
  MPI_T_init_thread(0, &number);
  MPI_T_pvar_get_num(&number);
  printf("%d variables\n", number);
}
