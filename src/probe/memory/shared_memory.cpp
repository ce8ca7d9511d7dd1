// UCX keeps unexpected messages in shared memory. Its size comes from smaps, which cannot say which call made
// it. mmap and shmat cannot say either, because UCX patches whichever library defines them first.

#include "probe/memory/shared_memory.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <utility>

#include "probe/memory/accounting.hpp"

using namespace wattline::probe::memory;

namespace {

/// A copy of the descriptor of a file that is being filled by writes. It is never kept beyond the MPI call.
[[gnu::tls_model("initial-exec")]] constinit thread_local int growing_file = -1;

int noting(int result, std::int64_t bytes) {
  const std::uint32_t call = this_thread.call;
  if (result < 0 || call == 0 || call == while_loading) return result;
  wattline::wire::HeapFigures& figures = memory_file().now;
  if (!std::string_view(figures.by_call[call].name).starts_with("MPI_File_"))
    figures.shared_made[call] += bytes;
  return result;
}

void watch_new_file(int descriptor) {
  if (descriptor < 0 || this_thread.call <= on_mpi_threads) return;
  settle_shared_file();
  growing_file = ::fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
}

bool is_growing_file(int descriptor) {
  struct stat growing{};
  struct stat other{};
  return growing_file >= 0 && ::fstat(growing_file, &growing) == 0 && ::fstat(descriptor, &other) == 0 &&
         growing.st_ino == other.st_ino && growing.st_dev == other.st_dev;
}

}  // namespace

void wattline::probe::memory::settle_shared_file() {
  if (growing_file < 0) [[likely]] {
    return;
  }
  const int kept_errno = errno;
  struct stat status{};
  const int result = ::fstat(growing_file, &status);
  noting(result, status.st_size);
  ::close(std::exchange(growing_file, -1));
  errno = kept_errno;
}

#pragma GCC visibility push(default)
extern "C" {

int shmget(key_t key, std::size_t bytes, int flags) noexcept {
  static constinit std::atomic<int (*)(key_t, std::size_t, int)> known;
  const bool makes = key == IPC_PRIVATE || (flags & IPC_CREAT) != 0;
  return noting(next_of(known, "shmget")(key, bytes, flags), makes ? static_cast<std::int64_t>(bytes) : 0);
}

int shm_open(const char* name, int flags, mode_t mode) {
  static constinit std::atomic<int (*)(const char*, int, mode_t)> known;
  const int descriptor = next_of(known, "shm_open")(name, flags, mode);
  if ((flags & O_EXCL) != 0) watch_new_file(descriptor);
  return descriptor;
}

/// MPICH makes its windows so.
int mkstemp(char* pattern) {
  static constinit std::atomic<int (*)(char*)> known;
  const int descriptor = next_of(known, "mkstemp")(pattern);
  if (std::strstr(pattern, "/mpich_shar") != nullptr) watch_new_file(descriptor);
  return descriptor;
}

int ftruncate(int descriptor, off_t bytes) noexcept {
  static constinit std::atomic<int (*)(int, off_t)> known;
  return noting(next_of(known, "ftruncate")(descriptor, bytes), is_growing_file(descriptor) ? 0 : bytes);
}

int ftruncate64(int descriptor, off64_t bytes) noexcept {
  static constinit std::atomic<int (*)(int, off64_t)> known;
  return noting(next_of(known, "ftruncate64")(descriptor, bytes), is_growing_file(descriptor) ? 0 : bytes);
}
}
#pragma GCC visibility pop
