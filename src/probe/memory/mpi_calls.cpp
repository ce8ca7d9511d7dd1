// Follows the MPI probe's calls, so that each thread knows on whose behalf it allocates.

#include <pthread.h>

#include <array>
#include <atomic>
#include <string_view>

#include "probe/memory/accounting.hpp"
#include "probe/memory/callers.hpp"
#include "probe/memory/mpit/consumer.hpp"
#include "probe/memory/shared_memory.hpp"
#include "probe/mpi/call_observer.hpp"

namespace wattline::probe::memory {
namespace {

enum class Role : std::uint8_t { plain, starts_mpi, ends_mpi };

struct Call {
  std::uint32_t number = 0;
  Role role = Role::plain;
};

[[gnu::tls_model("initial-exec")]] constinit thread_local Role open_role = Role::plain;

Role role_of(std::string_view row) {
  if (row == "MPI_Init" || row == "MPI_Init_thread" || row == "MPI_Session_init") return Role::starts_mpi;
  return row == "MPI_Finalize" || row == "MPI_Session_finalize" ? Role::ends_mpi : Role::plain;
}

Call call_of(const char* row) {
  // An entry is one word, so that threads need no lock: the row's address, the role and the number.
  static constinit std::array<std::atomic<std::uint64_t>, 512> known{};
  const auto address = reinterpret_cast<std::uint64_t>(row);
  std::atomic<std::uint64_t>& slot = known[address * 0x9e3779b97f4a7c15 >> 55];
  std::uint64_t entry = slot.load(std::memory_order_relaxed);
  if (entry >> 12 != address) [[unlikely]] {
    static constinit pthread_once_t shared = PTHREAD_ONCE_INIT;
    ::pthread_once(&shared, share_figures);
    entry = address << 12 | static_cast<std::uint64_t>(role_of(row)) << 10 | number_call(row);
    slot.store(entry, std::memory_order_relaxed);
  }
  return {static_cast<std::uint32_t>(entry & 0x3ff), static_cast<Role>(entry >> 10 & 3)};
}

void enter(const char* row, const void* caller) {
  const Call call = call_of(row);
  if (this_thread.is_mpi_thread) return;
  note_program_code(caller);
  this_thread.flush();
  open_role = call.role;
  if (call.role == Role::starts_mpi) [[unlikely]] {
    note_moment(wire::Moment::before_init);
    begin_mpi_loading();
  } else if (call.role == Role::ends_mpi) [[unlikely]] {
    mpit::stop_reading_variables();
    note_moment(wire::Moment::entering_finalize);
  }
  this_thread.call = call.number;
  memory_file().open_call.store(call.number, std::memory_order_relaxed);
}

void leave() {
  if (this_thread.is_mpi_thread) return;
  settle_shared_file();
  std::atomic<std::uint32_t>& open_call = memory_file().open_call;
  if (open_call.load(std::memory_order_relaxed) == this_thread.call)
    open_call.store(0, std::memory_order_relaxed);
  this_thread.call = 0;
  if (open_role == Role::starts_mpi) [[unlikely]] {
    end_mpi_loading();
    note_moment(wire::Moment::after_init);
    mpit::start_reading_variables();
  }
  mpit::read_variables_if_due(memory_file());
}

void placed(int rank, int size) {
  memory_file().world_size = size;
  memory_file().rank_plus_one = rank + 1;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const mpi::CallObserver wattline_call_observer;
const mpi::CallObserver wattline_call_observer{enter, leave, placed};

}  // namespace wattline::probe::memory
