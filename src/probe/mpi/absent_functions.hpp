// The probe defines all of MPI in every process. A program that asks whether it has MPI, or one of its newer
// functions, must still get the answer that it would have got without the probe.
#pragma once

namespace wattline::probe::mpi {

/// Makes weak references null again where only the probe defines the function. mpi4py's wheels test for MPI 4
/// in this way. It does nothing unless a library has been loaded since the last call.
void clear_weak_references_to_absent_functions();

}  // namespace wattline::probe::mpi
