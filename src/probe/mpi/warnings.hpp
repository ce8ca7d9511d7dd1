// What the report is told about MPI calls that it lacks or cannot time. A process gives each warning once.
#pragma once

namespace wattline::probe::mpi {

void warn_of_unknown_abi(const char* library);
void warn_of_missing_function(const char* symbol);
void warn_of_abandoned_call(const char* row);
void warn_of_bypassed_wrappers(const char* library);
void warn_of_static_mpi();

}  // namespace wattline::probe::mpi
