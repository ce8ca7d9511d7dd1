#pragma once

#include <atomic>

#include "probe/mpi/call_observer.hpp"
#include "probe/mpi/library.hpp"
#include "probe/services.hpp"

namespace wattline::probe::mpi {

enum class Role { plain, starts_world, starts_session, aborts };

/// Where a symbol's calls would have gone without the probe. That depends on the caller once libraries are
/// loaded with RTLD_LOCAL: one Python module may bring an MPI, and another its serial stubs.
struct Binding {
  AddressRange callers;
  void* next = nullptr;                ///< Null if nothing else defines the symbol.
  const Services* recorder = nullptr;  ///< Null if the calls are only forwarded.
  const CallObserver* observer = nullptr;
  Role role = Role::plain;
  Library library;
  const Binding* other = nullptr;  ///< For other callers.
};

/// A symbol's list of bindings, which only grows.
using Bindings = std::atomic<const Binding*>;

/// Null before the caller's first call.
inline const Binding* binding_for(const Bindings& bindings, const void* caller) {
  const Binding* binding = bindings.load(std::memory_order_acquire);
  while (binding != nullptr && !binding->callers.holds(caller)) binding = binding->other;
  return binding;
}

/// Finds the binding for a caller, and adds it to the list if there is a definition.
Binding bind(Bindings& bindings, const char* symbol, const char* row, const void* caller);

/// Whether any call to an MPI has been bound, traced or not.
bool any_call_was_seen();

}  // namespace wattline::probe::mpi
