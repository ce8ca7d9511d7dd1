#include "base/shared_library.hpp"

#include <dlfcn.h>

namespace wattline {

SharedLibrary::SharedLibrary(const char* name) : handle_(::dlopen(name, RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) error_ = ::dlerror();
}

void* SharedLibrary::find(std::initializer_list<const char*> names) const {
  if (handle_ == nullptr) return nullptr;
  for (const char* name : names) {
    if (void* symbol = ::dlsym(handle_, name)) return symbol;
  }
  return nullptr;
}

}  // namespace wattline
