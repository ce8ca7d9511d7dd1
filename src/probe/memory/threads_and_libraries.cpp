// A thread belongs to whoever started it, and an unloaded library's addresses to nobody.

#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <cerrno>

#include "probe/memory/accounting.hpp"
#include "probe/memory/callers.hpp"

using namespace wattline::probe::memory;

namespace {

struct Start {
  void* (*routine)(void*);
  void* argument;
  bool for_mpi;
};

void* run_thread(void* given) {
  const Start start = *static_cast<Start*>(given);
  this_thread.start(start.for_mpi);
  next_allocator.free(given);
  return start.routine(start.argument);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*),
                   void* argument) noexcept {
  static constinit std::atomic<int (*)(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*)> known;
  auto* next = next_of(known, "pthread_create");
  find_allocator();
  if (!is_counting()) return next(thread, attributes, routine, argument);
  auto* start = static_cast<Start*>(next_allocator.malloc(sizeof(Start)));
  if (start == nullptr) return EAGAIN;
  const std::uint32_t call = this_thread.call;
  *start = {routine, argument,
            call != 0 && mpi_library_behind(__builtin_return_address(0), call != while_loading) != 0};
  const int error = next(thread, attributes, run_thread, start);
  if (error != 0) next_allocator.free(start);
  return error;
}

int dlclose(void* library) noexcept {
  static constinit std::atomic<int (*)(void*)> known;
  const int result = next_of(known, "dlclose")(library);
  forget_libraries();
  return result;
}
}
#pragma GCC visibility pop
