#include "probe/cupti/library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

namespace wattline::cupti {
namespace {

struct Release {
  const char* soname;
  long least_driver;
};

/// CUDA 11 put the minor version in the name. Before 11.6, CUPTI could not be given a clock.
constexpr std::array<Release, 5> releases{{{"libcupti.so.13", 580},
                                           {"libcupti.so.12", 525},
                                           {"libcupti.so.11.8", 0},
                                           {"libcupti.so.11.7", 0},
                                           {"libcupti.so.11.6", 0}}};

/// From the file name, as in libcuda.so.580.65.06: the driver cannot be asked while it is starting.
long driver_version() {
  const Path path = loaded_library("libcuda.so");
  const char* suffix = std::strstr(path.data(), "libcuda.so.");
  const long version = suffix != nullptr ? std::strtol(suffix + std::strlen("libcuda.so."), nullptr, 10) : 0;
  return version > 100 ? version : LONG_MAX;
}

void* open_library(const char* path) {
  return ::dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

/// `folder` is a toolkit's root or library folder, or that of one of NVIDIA's Python packages.
void* open_near(const char* folder, const char* soname) {
  if (folder == nullptr || *folder == '\0') return nullptr;
  for (const char* below : {".", "lib64", "lib", "extras/CUPTI/lib64", "../extras/CUPTI/lib64",
                            "../../../extras/CUPTI/lib64", "../../cuda_cupti/lib"}) {
    Path path;
    if (std::snprintf(path.data(), path.size(), "%s/%s/%s", folder, below, soname) >= PATH_MAX) continue;
    if (void* library = open_library(path.data())) return library;
  }
  return nullptr;
}

void* open_release(const char* soname) {
  if (void* library = open_library(soname)) return library;
  for (const char* neighbour : {"libcudart", "libcublas", "libnvrtc"}) {
    Path folder = loaded_library(neighbour);
    if (char* name = std::strrchr(folder.data(), '/')) *name = '\0';
    if (void* library = open_near(folder.data(), soname)) return library;
  }
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CONDA_PREFIX"}) {
    if (void* library = open_near(::secure_getenv(variable), soname)) return library;
  }
  return open_near("/usr/local/cuda", soname);
}

}  // namespace

Path loaded_library(const char* name_start) {
  struct Search {
    const char* name_start;
    Path path{};
  } search{name_start};
  ::dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* data) {
        auto& [start, path] = *static_cast<Search*>(data);
        const char* slash = std::strrchr(library->dlpi_name, '/');
        if (slash == nullptr || std::strncmp(slash + 1, start, std::strlen(start)) != 0) return 0;
        if (::realpath(library->dlpi_name, path.data()) == nullptr) path[0] = '\0';
        return 1;
      },
      &search);
  return search.path;
}

void* open_cupti() {
  const char* chosen = ::secure_getenv("WATTLINE_CUPTI");
  if (chosen != nullptr && *chosen != '\0') return open_library(chosen);
  if (const Path own = loaded_library("libcupti"); own[0] != '\0') return open_library(own.data());
  const long driver = driver_version();
  for (const Release& release : releases) {
    if (void* library = driver >= release.least_driver ? open_release(release.soname) : nullptr)
      return library;
  }
  return nullptr;
}

const char* bind(void* library, Api& api) {
#define WATTLINE_BIND(member, symbol, parameters)                                 \
  api.member = reinterpret_cast<decltype(api.member)>(::dlsym(library, #symbol)); \
  if (api.member == nullptr) return #symbol;
  WATTLINE_CUPTI_FUNCTIONS(WATTLINE_BIND)
#undef WATTLINE_BIND
  return nullptr;
}

}  // namespace wattline::cupti
