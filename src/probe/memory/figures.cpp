#include "probe/memory/figures.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <span>

#include "probe/memory/allocator.hpp"
#include "probe/memory/spin_lock.hpp"
#include "probe/services.hpp"
#include "probe/undisturbed.hpp"

namespace wattline::probe::memory {
namespace {

constinit wire::MemoryFile private_file{};
SharedFile shared{};
SpinLock names_lock;

template <typename Figures>
void copy(Figures& to, const Figures& from) {
  std::memcpy(static_cast<void*>(&to), &from, sizeof(to));
}

std::uint32_t number_in(std::span<wire::NamedGauge> gauges, std::uint32_t first, const char* name) {
  constexpr std::size_t longest = sizeof(gauges[0].name) - 1;
  std::uint32_t number = first;
  while (number + 1 < gauges.size() && gauges[number].name[0] != '\0' &&
         std::strncmp(gauges[number].name, name, longest) != 0)
    ++number;
  if (gauges[number].name[0] == '\0')
    std::strncpy(gauges[number].name, number + 1 < gauges.size() ? name : "(others)", longest);
  return number;
}

/// Earlier fork handlers may have allocated in the child, and moved the parent's figures by that little.
void on_fork_in_child() {
  names_lock.reset();
  if (shared.memory == nullptr) return;
  copy(private_file, memory_file());
  current_file = &private_file;
  // Else the child would keep its parent's lock, and the parent would seem to live on.
  ::munmap(shared.memory, sizeof(wire::MemoryFile));
  shared = {};
}

void copy_smaps_to(const char* path) {
  // Going past this limit raises SIGXFSZ.
  rlimit limit{};
  if (::getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < (rlim_t{1} << 27)) return;
  const int from = ::open("/proc/self/smaps", O_RDONLY | O_CLOEXEC);
  const int to = from >= 0 ? ::open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
  std::array<char, 4096> block;
  ssize_t bytes = to >= 0 ? 1 : -1;
  while (bytes > 0 && (bytes = ::read(from, block.data(), block.size())) > 0) {
    if (::write(to, block.data(), bytes) != bytes) bytes = -1;
  }
  if (to >= 0 && (bytes < 0 || ::fchmod(to, 0600) != 0)) ::unlink(path);
  if (to >= 0) ::close(to);
  if (from >= 0) ::close(from);
}

bool program_has_own_malloc() {
  return mpi::find_object([](const mpi::LoadedObject& object) { return object.find("malloc") != nullptr; })
             ->range()
             .start != mpi::own_object().range().start;
}

}  // namespace

constinit std::atomic<wire::MemoryFile*> current_file = &private_file;

std::uint32_t number_call(const char* name) {
  const SpinLock::Guard guard(names_lock);
  return number_in(memory_file().now.by_call, on_mpi_threads + 1, name);
}

std::uint32_t number_library(const char* name) {
  const SpinLock::Guard guard(names_lock);
  return number_in(memory_file().now.by_library, 1, name);
}

bool is_heap_unseen() {
  return next_allocator.sizes == Allocator::Sizes::unknown || program_has_own_malloc();
}

void share_figures() {
  const Undisturbed undisturbed;
  if (services() == nullptr || ::pthread_atfork(nullptr, nullptr, on_fork_in_child) != 0) return;
  private_file.process = ::getpid();
  private_file.heap_unseen = is_heap_unseen() ? 1 : 0;
  std::strcpy(private_file.now.by_call[while_loading].name, "(before main)");
  std::strcpy(private_file.now.by_call[on_mpi_threads].name, "(MPI's threads)");
  shared = services()->share_file(wire::memory_prefix, &private_file, sizeof(private_file));
  if (shared.memory == nullptr) return;
  // A child allocates before its fork handler has run.
  ::madvise(shared.memory, sizeof(wire::MemoryFile), MADV_DOFORK);
  current_file = static_cast<wire::MemoryFile*>(shared.memory);
}

void note_moment(wire::Moment moment) {
  wire::MemoryFile& file = memory_file();
  if (shared.memory == nullptr || file.moment >= moment) return;
  const Undisturbed undisturbed;
  if (moment == wire::Moment::entering_finalize) copy(file.at_finalize, file.now);
  std::array<char, 512> path{};
  std::snprintf(path.data(), path.size(), "%s/%s%" PRIu64 "-%u", shared.folder, wire::smaps_prefix,
                shared.number, static_cast<unsigned>(moment));
  copy_smaps_to(path.data());
  file.moment.store(moment, std::memory_order_release);
}

}  // namespace wattline::probe::memory
