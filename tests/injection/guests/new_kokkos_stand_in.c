// Chooses its tool as Kokkos does since 3.7, and marks one region.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
  const char* old_tools = getenv("KOKKOS_PROFILE_LIBRARY");
  const char* new_tools = getenv("KOKKOS_TOOLS_LIBS");
  if (old_tools != NULL) fprintf(stderr, "a deprecated variable is set\n");
  if (old_tools != NULL && new_tools != NULL && strcmp(old_tools, new_tools) != 0) abort();
  if (old_tools == NULL && new_tools == NULL) return 0;
  void* tool = dlopen(new_tools != NULL ? new_tools : old_tools, RTLD_NOW | RTLD_GLOBAL);
  void (*push)(const char*) = NULL;
  void (*pop)(void) = NULL;
  *(void**)&push = dlsym(tool, "kokkosp_push_profile_region");
  *(void**)&pop = dlsym(tool, "kokkosp_pop_profile_region");
  push("solve");
  if (pop != NULL) pop();
  return 0;
}
