// A program without MPI. It asks whether it has one, and then runs the modules that it is given.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

extern int MPI_Comm_rank(int comm, int* rank) __attribute__((weak));

int main(int argc, char** argv) {
  printf("weak %d, dlsym %d\n", MPI_Comm_rank != NULL, dlsym(RTLD_DEFAULT, "MPI_Init") != NULL);
  int flags = RTLD_NOW | RTLD_LOCAL;
  for (int index = 1; index < argc; ++index) {
    if (strcmp(argv[index], "--deep") == 0) {
      flags |= RTLD_DEEPBIND;
      continue;
    }
    void* module = dlopen(argv[index], flags);
    if (module == NULL) return puts(dlerror());
    ((void (*)(void))dlsym(module, "run"))();
  }
  return 0;
}
