#include "probe/mpi/library.hpp"

#include <dlfcn.h>

#include <atomic>
#include <cstring>

#include "probe/mpi/call_observer.hpp"
#include "probe/services.hpp"
#include "probe/undisturbed.hpp"

namespace wattline::probe::mpi {
namespace {

constexpr const char* open_mpi_world = "ompi_mpi_comm_world";

std::atomic<bool> rank_told = false;

void tell(int rank, int size) {
  if (rank < 0 || services() == nullptr || rank_told.exchange(true)) return;
  services()->tell(wire::Fact::rank, rank);
  if (const CallObserver* observer = find_call_observer()) observer->placed(rank, size);
}

}  // namespace

template <typename... Arguments>
bool Library::call(const char* function, Arguments... arguments) const {
  void* found = find(function);
  return found != nullptr && reinterpret_cast<int (*)(Arguments...)>(found)(arguments...) == 0;
}

Library Library::holding(const void* address) {
  Library library;
  if (address != nullptr) library.object_ = object_holding(address);
  if (library.object_) library.range_ = library.object_->range();
  library.abi_ = library.identify();
  return library;
}

Library Library::first_loaded() {
  const auto object =
      find_object([](const LoadedObject& loaded) { return loaded.find(telltale) != nullptr; });
  return holding(object ? object->find(telltale) : nullptr);
}

Library::Abi Library::identify() const {
  // Each ABI's mpi.h expands a macro to its symbol, so every library that keeps the ABI must export it. A
  // version string would mislead: layers that translate between ABIs pass on that of the library below them.
  if (find(open_mpi_world) != nullptr) return Abi::open_mpi;
  if (find("MPIR_Dup_fn") != nullptr) return Abi::mpich;
  int major = -1;
  int minor = -1;
  return call("PMPI_Abi_get_version", &major, &minor) && major == 1 ? Abi::standard : Abi::unknown;
}

bool Library::flag(const char* function) const {
  int value = 0;
  return call(function, &value) && value != 0;
}

Word Library::world() const {
  if (abi_ == Abi::mpich) return 0x44000000;
  if (abi_ == Abi::standard) return 0x101;
  // A program that names the object has a copy of it, which is the one in use.
  void* copy = ::dlsym(RTLD_DEFAULT, open_mpi_world);
  ::dlerror();
  return reinterpret_cast<Word>(copy != nullptr ? copy : find(open_mpi_world));
}

Word Library::handle_at(const void* place) const {
  Word pointer = 0;
  unsigned number = 0;
  if (abi_ == Abi::mpich) {
    std::memcpy(&number, place, sizeof(number));
    return number;
  }
  std::memcpy(&pointer, place, sizeof(pointer));
  return pointer;
}

void Library::tell_world_rank() const {
  if (rank_told) return;
  const Undisturbed undisturbed;
  int rank = -1;
  int size = 0;
  if (!is_running()) return;
  call("PMPI_Comm_size", world(), &size);
  if (call("PMPI_Comm_rank", world(), &rank)) tell(rank, size);
}

void Library::tell_session_rank(const void* session) const {
  if (rank_told) return;
  const Undisturbed undisturbed;
  alignas(Word) std::byte group[sizeof(Word)]{};
  int rank = -1;
  if (!call("PMPI_Group_from_session_pset", handle_at(session), "mpi://WORLD", group)) return;
  int size = 0;
  call("PMPI_Group_size", handle_at(group), &size);
  if (call("PMPI_Group_rank", handle_at(group), &rank)) tell(rank, size);
  call("PMPI_Group_free", group);
}

}  // namespace wattline::probe::mpi
