// The MPI library whose tool interface the probe extends and reads.
#pragma once

#include <pthread.h>

#include <atomic>
#include <type_traits>

#include "probe/memory/mpit/constants.hpp"
#include "probe/mpi/library.hpp"

namespace wattline::probe::memory::mpit {

using mpi::Word;
using Abi = mpi::Library::Abi;

inline constexpr int success = 0;

/// An MPI_T function. All of them take integers and pointers only.
struct Function {
  void* address = nullptr;

  template <typename... Arguments>
  int operator()(Arguments... arguments) const {
    constexpr int missing = 16;  // MPI_ERR_OTHER or MPI_ERR_INTERN, by the ABI.
    using Type = int(std::conditional_t<std::is_null_pointer_v<Arguments>, void*, Arguments>...);
    return address != nullptr ? reinterpret_cast<Type*>(address)(arguments...) : missing;
  }
};

struct Host : Constants {
  mpi::Library library;
  Word unsigned_int = 0;
  Word unsigned_long = 0;
  Word unsigned_long_long = 0;
  Word world = 0;
  Word all_handles = 0;

  /// The library's own, which no tool sees.
  Function operator[](const char* symbol) const { return {library.find(symbol)}; }
  /// Writes a datatype or communicator, which MPICH keeps in an int.
  void store(void* place, Word handle) const;
};

/// Null until an MPI is loaded, and for one whose ABI is unknown.
const Host* find_host();

/// Who has the library's tool interface open.
struct Users {
  pthread_mutex_t changing = PTHREAD_MUTEX_INITIALIZER;
  std::atomic<int> clients = 0;
  std::atomic<int> clients_thread_level = 0;
  std::atomic<bool> probe = false;
};

extern constinit Users users;

/// Whether the thread is in a call that the probe has passed down, in the library's own terms.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local bool is_below_probe;

}  // namespace wattline::probe::memory::mpit
