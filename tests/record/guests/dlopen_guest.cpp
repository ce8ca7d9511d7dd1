// Loads and unloads the library twice, on a thread that exits after the second dlclose.
#include <dlfcn.h>

#include <cstdlib>
#include <initializer_list>
#include <thread>

int main(int /*argc*/, char** argv) {
  std::thread([&] {
    for (int round = 0; round < 2; ++round) {
      void* library = ::dlopen(argv[1], RTLD_NOW);
      if (library == nullptr) std::_Exit(1);
      for (const char* symbol : {"wattline_begin", "wattline_end"}) {
        reinterpret_cast<void (*)(const char*)>(::dlsym(library, symbol))("loaded");
      }
      ::dlclose(library);
    }
  }).join();
}
