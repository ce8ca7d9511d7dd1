// Runs a module's main as Python would load it: with RTLD_LOCAL.
#include <dlfcn.h>

int main(int argc, char** argv) {
  int (*run)(int, char**) = 0;
  *(void**)&run = dlsym(dlopen(argv[1], RTLD_NOW | RTLD_LOCAL), "main");
  return run(argc - 1, argv + 1);
}
