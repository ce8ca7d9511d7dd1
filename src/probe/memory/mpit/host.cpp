#include "probe/memory/mpit/host.hpp"

#include <sched.h>

#include <cstring>

namespace wattline::probe::memory::mpit {
namespace {

/// A program that names one of the library's objects has a copy of it, which is the one in use.
Word address_in_use(const char* symbol) {
  const auto object =
      mpi::find_object([&](const mpi::LoadedObject& loaded) { return loaded.find(symbol) != nullptr; });
  return object ? reinterpret_cast<Word>(object->find(symbol)) : 0;
}

Host describe(const mpi::Library& library) {
  if (library.abi() == Abi::open_mpi) {
    return {open_mpi_constants,
            library,
            address_in_use("ompi_mpi_unsigned"),
            address_in_use("ompi_mpi_unsigned_long"),
            address_in_use("ompi_mpi_unsigned_long_long"),
            address_in_use("ompi_mpi_comm_world"),
            ~Word{0}};
  }
  if (library.abi() == Abi::standard) return {standard_constants, library, 0x20d, 0x20e, 0x20f, 0x101, 1};
  const auto* all_handles = static_cast<const Word*>(library.find("MPI_T_PVAR_ALL_HANDLES"));
  return {mpich_constants,
          library,
          0x4c000406,
          0x4c000808,
          0x4c000819,
          0x44000000,
          all_handles != nullptr ? *all_handles : 0};
}

}  // namespace

constinit Users users;
constinit thread_local bool is_below_probe = false;

void Host::store(void* place, Word handle) const {
  const auto number = static_cast<unsigned>(handle);
  if (library.abi() == Abi::mpich) {
    std::memcpy(place, &number, sizeof(number));
  } else {
    std::memcpy(place, &handle, sizeof(handle));
  }
}

const Host* find_host() {
  static constinit Host host{};
  static constinit std::atomic<bool> is_claimed = false;
  static constinit std::atomic<bool> is_found = false;
  if (is_found) return &host;
  const mpi::Library library = mpi::Library::first_loaded();
  if (!library.is_known()) return nullptr;
  const Host found = describe(library);
  if (!is_claimed.exchange(true)) {
    host = found;
    is_found = true;
  }
  while (!is_found) ::sched_yield();
  return &host;
}

}  // namespace wattline::probe::memory::mpit
