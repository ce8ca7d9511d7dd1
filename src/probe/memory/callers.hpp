// Tells, from the code on the stack, whether MPI or the program is allocating.
#pragma once

#include <cstdint>

namespace wattline::probe::memory {

/// The position in `by_library` of the library that is allocating for MPI; zero if it is for the program.
/// `in_mpi` says that MPI is further up the stack, so that only a callback makes it the program's.
std::uint32_t mpi_library_behind(const void* caller, bool in_mpi);

/// The code at this address has called MPI, so its library is the program's.
void note_program_code(const void* address);

/// Libraries that are loaded between these two calls are MPI's.
void begin_mpi_loading();
void end_mpi_loading();

/// Another library may get the addresses of one that was unloaded.
void forget_libraries();

}  // namespace wattline::probe::memory
