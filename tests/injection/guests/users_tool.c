// The user's own tool, for Kokkos, for rocprofiler-sdk and for LD_PRELOAD.
#include <stdio.h>

void kokkosp_push_profile_region(const char* name) {
  printf("their tool saw %s\n", name);
}

void* rocprofiler_configure(void) {
  printf("their tool was configured\n");
  return NULL;
}
