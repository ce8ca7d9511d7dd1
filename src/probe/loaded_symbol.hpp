#pragma once

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstring>

namespace wattline::probe {

/// Looks in the loaded libraries whose file name starts with `prefix`, even if they were loaded with
/// RTLD_LOCAL. The library that has the symbol stays loaded from then on. Null if none has it.
inline void* loaded_symbol(const char* prefix, const char* symbol) {
  struct Search {
    const char* prefix;
    int to_skip;
    std::array<char, PATH_MAX> path;
  };
  const auto visit = [](dl_phdr_info* library, std::size_t /*size*/, void* data) {
    auto& search = *static_cast<Search*>(data);
    const char* slash = std::strrchr(library->dlpi_name, '/');
    const char* name = slash != nullptr ? slash + 1 : library->dlpi_name;
    if (std::strncmp(name, search.prefix, std::strlen(search.prefix)) != 0 || search.to_skip-- > 0) return 0;
    std::snprintf(search.path.data(), search.path.size(), "%s", library->dlpi_name);
    return 1;
  };
  // One at a time, since dlopen from inside the walk takes the loader's locks in the wrong order.
  for (int tried = 0;; ++tried) {
    Search search{prefix, tried, {}};
    if (::dl_iterate_phdr(visit, &search) == 0) return nullptr;
    void* library = ::dlopen(search.path.data(), RTLD_LAZY | RTLD_NOLOAD);
    if (void* found = library != nullptr ? ::dlsym(library, symbol) : nullptr) return found;
    if (library != nullptr) ::dlclose(library);
    ::dlerror();
  }
}

}  // namespace wattline::probe
