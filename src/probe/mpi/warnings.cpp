#include "probe/mpi/warnings.hpp"

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>

#include "probe/services.hpp"

namespace wattline::probe::mpi {
namespace {

class WarningOnce {
 public:
  void give(const char* code, const char* before, const char* subject, const char* after) {
    if (given_.exchange(true) || services() == nullptr) return;
    const int kept = errno;
    std::array<char, 800> message{};
    std::snprintf(message.data(), message.size(), "%s%.400s%s", before, subject, after);
    errno = kept;
    services()->warn(code, message.data());
  }

 private:
  std::atomic<bool> given_ = false;
};

}  // namespace

void warn_of_unknown_abi(const char* library) {
  static constinit WarningOnce warning;
  warning.give(
      "mpi-unknown-abi", "MPI calls were not traced, because ", library,
      " has neither Open MPI's, MPICH's nor the standard ABI; unless it holds serial stubs, use an MPI "
      "with one of those");
}

void warn_of_missing_function(const char* symbol) {
  static constinit WarningOnce warning;
  warning.give(
      "mpi-missing-function", "the program called ", symbol,
      ", which none of its libraries defines, and was given an error; link it to an MPI that has the "
      "function, or leave mpi out of --trace");
}

void warn_of_abandoned_call(const char* row) {
  static constinit WarningOnce warning;
  warning.give(
      "mpi-abandoned-call", "a call to ", row,
      " was left without returning, as by an exception or longjmp from an error handler, so its time and "
      "energy run on to the thread's next MPI call");
}

void warn_of_bypassed_wrappers(const char* library) {
  static constinit WarningOnce warning;
  warning.give("mpi-not-traced",
               "MPI was started but none of its calls was seen, so they count as the program's own work; the "
               "program reaches ",
               library,
               " through dlsym or RTLD_DEEPBIND, or that file holds both MPI and its callers; link to a "
               "shared MPI to trace it");
}

void warn_of_static_mpi() {
  static constinit WarningOnce warning;
  warning.give(
      "mpi-not-traced", "MPI is linked statically into ", program_invocation_short_name,
      ", so its calls were not traced and count as the program's own work; link to a shared MPI to trace it");
}

}  // namespace wattline::probe::mpi
