// Linked into every probe but libwattline.so. Finding that at run time keeps them free of all libraries but
// libc, and a program that never calls a preloaded probe loads nothing more.
#include "probe/services.hpp"

#include <dlfcn.h>

#include <array>
#include <atomic>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "probe/undisturbed.hpp"
#include "wire/folder.hpp"

namespace wattline::probe {
namespace {

std::atomic<const Services*> found = nullptr;
std::atomic<bool> searched = false;

ServicesLookup* lookup_in(void* library) {
  return library != nullptr ? reinterpret_cast<ServicesLookup*>(::dlsym(library, "wattline_probe_services"))
                            : nullptr;
}

void* load_sibling() {
  Dl_info info{};
  std::array<char, PATH_MAX> path{};
  if (::dladdr(&searched, &info) == 0 || ::realpath(info.dli_fname, path.data()) == nullptr) return nullptr;
  char* name = std::strrchr(path.data(), '/') + 1;
  std::snprintf(name, path.data() + path.size() - name, "%s", WATTLINE_RUNTIME_FILE);
  return ::dlopen(path.data(), RTLD_NOW | RTLD_LOCAL);
}

/// It takes no lock of its own, since its caller may hold the loader's. Racing threads find the same.
const Services* search() {
  const Undisturbed undisturbed;
  if (::secure_getenv(wire::folder_variable) == nullptr) return nullptr;
  // The program's own copy comes first, so that its regions share the rings.
  ServicesLookup* own = lookup_in(::dlopen("libwattline.so", RTLD_NOW | RTLD_NOLOAD));
  const Services* table = own != nullptr ? own(sizeof(Services)) : nullptr;
  if (table == nullptr) {
    ServicesLookup* sibling = lookup_in(load_sibling());
    table = sibling != nullptr ? sibling(sizeof(Services)) : nullptr;
  }
  ::dlerror();
  return table;
}

}  // namespace

const Services* services() {
  if (!searched.load(std::memory_order_acquire)) [[unlikely]] {
    found.store(search(), std::memory_order_relaxed);
    searched.store(true, std::memory_order_release);
  }
  return found.load(std::memory_order_relaxed);
}

}  // namespace wattline::probe
