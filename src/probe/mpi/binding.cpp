#include "probe/mpi/binding.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <new>
#include <string_view>

#include "probe/mpi/absent_functions.hpp"
#include "probe/mpi/warnings.hpp"
#include "probe/undisturbed.hpp"

namespace wattline::probe::mpi {
namespace {

constexpr std::size_t most_bindings = 4096;
// Raw bytes, so that no process pays for pages that it does not use.
alignas(Binding) std::byte storage[most_bindings][sizeof(Binding)];
std::atomic<std::size_t> bindings_made = 0;
std::atomic<bool> seen_mpi = false;

struct Definition {
  void* function = nullptr;
  void* scope = nullptr;  ///< The handle under which it was found.
};

/// Searches the object and what it depends on. The handle stays open, so that bindings never dangle.
Definition definition_below(const std::optional<LoadedObject>& object, const char* symbol) {
  void* scope = object && !object->is_program() ? ::dlopen(object->path(), RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  void* function = scope != nullptr ? ::dlsym(scope, symbol) : nullptr;
  return own_object().range().holds(function) ? Definition{} : Definition{function, scope};
}

/// For a symbol that the program did not have at its start. The loader bound each module when that was
/// loaded, and Open MPI makes itself global only later, so the global definition holds only if it is of the
/// caller's MPI.
Definition late_definition(const char* symbol, const std::optional<LoadedObject>& calling,
                           Definition global) {
  const Definition own = definition_below(calling, symbol);
  if (own.function == nullptr) {
    // The caller relies on a library that its loader brought, or has made a tail call.
    return global.function != nullptr ? global : definition_below(later_object_defining(symbol), symbol);
  }
  const bool same_mpi = ::dlsym(own.scope, Library::telltale) == ::dlsym(RTLD_NEXT, Library::telltale);
  return global.function != nullptr && same_mpi ? global : own;
}

Role role_of(std::string_view symbol, std::string_view row) {
  if (row == "MPI_Init" || row == "MPI_Init_thread") return Role::starts_world;
  // The Fortran bindings have handles of their own, and come by here again with C's.
  if (symbol.ends_with("MPI_Session_init")) return Role::starts_session;
  return row == "MPI_Abort" ? Role::aborts : Role::plain;
}

void remember(Bindings& bindings, const Binding& binding) {
  const std::size_t index = bindings_made.fetch_add(1, std::memory_order_relaxed);
  if (index >= most_bindings) return;
  auto* kept = new (storage[index]) Binding(binding);
  while (!bindings.compare_exchange_weak(kept->other, kept, std::memory_order_acq_rel)) {
  }
}

/// A name in lower case without a last underscore is MPI's only where its profiling twin stands beside it.
bool is_mpi(std::string_view symbol, const LoadedObject& definer) {
  if (!symbol.starts_with("mpi") || symbol.ends_with('_')) return true;
  std::array<char, 80> twin{'p'};
  std::memcpy(&twin[1], symbol.data(), std::min(symbol.size(), twin.size() - 2));
  return definer.find(twin.data()) != nullptr;
}

}  // namespace

// It takes no lock of its own, since its caller may hold the loader's. Racing threads find the same.
Binding bind(Bindings& bindings, const char* symbol, const char* row, const void* caller) {
  const Undisturbed undisturbed;
  Binding binding{.callers = {0, UINTPTR_MAX}, .role = role_of(symbol, row)};
  Definition found{::dlsym(RTLD_NEXT, symbol), RTLD_NEXT};
  if (!was_loaded_at_start(found.function)) {
    const auto calling = object_holding(caller);
    const auto address = reinterpret_cast<Word>(caller);
    binding.callers = calling ? calling->range() : AddressRange{address, address + 1};
    found = late_definition(symbol, calling, found);
  }
  clear_weak_references_to_absent_functions();
  binding.next = found.function;
  if (const auto definer = object_holding(binding.next); definer && is_mpi(symbol, *definer)) {
    seen_mpi = true;
    binding.library = Library::holding(::dlsym(found.scope, Library::telltale));
    if (binding.library.is_known()) {
      binding.recorder = services();
      binding.observer = find_call_observer();
    } else if (!Library::first_loaded().is_known()) {
      warn_of_unknown_abi(definer->path());
    }
  }
  if (binding.next != nullptr) remember(bindings, binding);
  ::dlerror();
  return binding;
}

bool any_call_was_seen() {
  return seen_mpi;
}

}  // namespace wattline::probe::mpi
