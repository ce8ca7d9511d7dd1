#pragma once

#include "probe/mpi/loaded_object.hpp"

namespace wattline::probe::mpi {

/// A loaded MPI library. The probe's own calls go straight to it, so that no tool counts them.
class Library {
 public:
  enum class Abi { unknown, open_mpi, mpich, standard };

  /// Every MPI defines this, serial stubs and tools do not, and neither does the probe.
  static constexpr const char* telltale = "PMPI_Initialized";

  /// The library at an address, which may be null. Its ABI is told by its symbols, never by its name.
  static Library holding(const void* address);
  static Library first_loaded();

  Abi abi() const { return abi_; }
  bool is_known() const { return abi_ != Abi::unknown; }
  bool holds(const void* address) const { return range_.holds(address); }
  /// Null if it has no such symbol.
  void* find(const char* symbol) const { return object_ ? object_->find(symbol) : nullptr; }
  const char* path() const { return object_ ? object_->path() : ""; }
  /// Stays true after MPI_Finalize.
  bool was_initialized() const { return flag("PMPI_Initialized"); }
  bool is_running() const { return was_initialized() && !flag("PMPI_Finalized"); }
  /// A communicator, group or datatype, which MPICH keeps in an int.
  Word handle_at(const void* place) const;

  /// These tell the recorder the process's rank, once, on the calling thread. The first does nothing outside
  /// MPI_Init and MPI_Finalize.
  void tell_world_rank() const;
  void tell_session_rank(const void* session) const;

 private:
  Abi identify() const;
  bool flag(const char* function) const;
  Word world() const;
  /// False if the function is absent or fails.
  template <typename... Arguments>
  bool call(const char* function, Arguments... arguments) const;

  AddressRange range_;
  Abi abi_ = Abi::unknown;
  std::optional<LoadedObject> object_;
};

}  // namespace wattline::probe::mpi
