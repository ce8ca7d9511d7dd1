// The MPI_T and PMPI_T functions. The probe acts once in each call, however often that comes by.

#include <dlfcn.h>

#include <array>
#include <cstring>
#include <tuple>
#include <type_traits>
#include <utility>

#include "probe/memory/accounting.hpp"
#include "probe/memory/callers.hpp"
#include "probe/memory/mpit/handles.hpp"
#include "probe/memory/mpit/variables.hpp"

namespace wattline::probe::memory::mpit {
namespace {

/// As many as the longest function has. The others ignore the rest.
using Arguments = std::array<Word, 13>;
using Serve = int(const Host& host, Function next, const Arguments& arguments);

struct EntryPoint {
  const char* profiling_name;
  bool is_profiling;
  std::atomic<void*> next = nullptr;
  /// `next` is a tool that goes on by the PMPI_T name, where the probe can act. It then sees what the client
  /// sees.
  std::atomic<bool> comes_back = false;
  std::atomic<std::uint32_t> call = 0;

  const char* name() const { return profiling_name + 1; }
};

bool imports(const mpi::LoadedObject& object, const char* symbol) {
  const auto* symbols = object.table<const Elf64_Sym>(DT_SYMTAB);
  const auto* names = object.table<const char>(DT_STRTAB);
  // The second word of either table is a count of symbols that takes in the undefined ones.
  const auto* hashes = object.table<const std::uint32_t>(object.entry(DT_HASH) != 0 ? DT_HASH : DT_GNU_HASH);
  for (std::uint32_t index = 0; index < hashes[1]; ++index) {
    if (symbols[index].st_shndx == SHN_UNDEF && std::strcmp(names + symbols[index].st_name, symbol) == 0)
      return true;
  }
  return false;
}

Function next_of(EntryPoint& entry) {
  if (entry.next != nullptr) return {entry.next};
  const char* symbol = entry.is_profiling ? entry.profiling_name : entry.name();
  const auto object = mpi::later_object_defining(symbol);
  if (!object) return {};
  void* found = object->find(symbol);
  // The handle stays open, so that the address never dangles.
  if (!is_permanent(found)) ::dlopen(object->path(), RTLD_LAZY | RTLD_NOLOAD);
  entry.comes_back = !entry.is_profiling && imports(*object, entry.profiling_name);
  entry.next = found;
  return {found};
}

int pass_on(Function next, const Arguments& arguments) {
  return std::apply(next, arguments);
}

int unchanged(const Host& /*host*/, Function next, const Arguments& arguments) {
  return pass_on(next, arguments);
}

template <typename Parameter>
Parameter from_word(Word word) {
  if constexpr (std::is_pointer_v<Parameter>) {
    return reinterpret_cast<Parameter>(word);  // NOLINT(performance-no-int-to-ptr): it was passed as one.
  } else {
    return static_cast<Parameter>(word);
  }
}

template <auto function>
int typed(const Host& host, Function next, const Arguments& arguments) {
  return [&]<typename... Parameters>(int (*)(const Host&, Function, Parameters...)) {
    return [&]<std::size_t... position>(std::index_sequence<position...>) {
      return function(host, next, from_word<Parameters>(arguments[position])...);
    }(std::index_sequence_for<Parameters...>());
  }(function);
}

int init_thread(const Host& /*host*/, Function next, int thread_level, int* provided) {
  ::pthread_mutex_lock(&users.changing);
  const int status = next(thread_level, provided);
  if (status == success) {
    users.clients_thread_level = thread_level;
    ++users.clients;
  }
  ::pthread_mutex_unlock(&users.changing);
  return status;
}

int finalize(const Host& /*host*/, Function next) {
  ::pthread_mutex_lock(&users.changing);
  const int status = next();
  if (status == success && --users.clients == 0) forget_sessions();
  ::pthread_mutex_unlock(&users.changing);
  return status;
}

int intercept(EntryPoint& entry, Serve* serve, const void* caller, const Arguments& arguments) {
  const Function next = next_of(entry);
  const Host* host = is_below_probe || entry.comes_back || next.address == nullptr ? nullptr : find_host();
  if (host == nullptr || host->library.holds(caller)) return pass_on(next, arguments);
  const bool opens = serve == typed<init_thread>;
  // That the probe has the interface open is none of a client's business.
  if (!opens && users.clients == 0)
    return users.probe ? host->error.not_initialized : pass_on(next, arguments);

  const std::uint32_t outer_call = this_thread.call;
  const bool is_outermost = outer_call <= while_loading;
  if (is_outermost) {
    if (entry.call == 0) entry.call = number_call(entry.name());
    note_program_code(caller);
    this_thread.call = entry.call;
    if (opens) begin_mpi_loading();
  }
  is_below_probe = true;
  const int status = serve(*host, next, arguments);
  is_below_probe = false;
  if (is_outermost && opens) end_mpi_loading();
  this_thread.call = outer_call;
  return status;
}

}  // namespace

#define WATTLINE_ENTRY_POINT(symbol, name, is_profiling, serve)                                           \
  extern "C" [[gnu::visibility("default")]] int symbol(Word a, Word b, Word c, Word d, Word e, Word f,    \
                                                       Word g, Word h, Word i, Word j, Word k, Word l,    \
                                                       Word m) {                                          \
    static constinit EntryPoint entry{"PMPI_T_" #name, is_profiling};                                     \
    return intercept(entry, serve, __builtin_return_address(0), {a, b, c, d, e, f, g, h, i, j, k, l, m}); \
  }
#define WATTLINE_BOTH_NAMES(name, serve)                 \
  WATTLINE_ENTRY_POINT(MPI_T_##name, name, false, serve) \
  WATTLINE_ENTRY_POINT(PMPI_T_##name, name, true, serve)
#define WATTLINE_SERVED(name) WATTLINE_BOTH_NAMES(name, typed<name>)
#define WATTLINE_UNCHANGED(name) WATTLINE_BOTH_NAMES(name, unchanged)

WATTLINE_SERVED(init_thread)
WATTLINE_SERVED(finalize)
WATTLINE_SERVED(pvar_get_num)
WATTLINE_SERVED(pvar_get_index)
WATTLINE_SERVED(pvar_get_info)
WATTLINE_SERVED(pvar_session_create)
WATTLINE_SERVED(pvar_session_free)
WATTLINE_SERVED(pvar_handle_alloc)
WATTLINE_SERVED(pvar_handle_free)
WATTLINE_SERVED(pvar_start)
WATTLINE_SERVED(pvar_stop)
WATTLINE_SERVED(pvar_reset)
WATTLINE_SERVED(pvar_read)
WATTLINE_SERVED(pvar_readreset)
WATTLINE_SERVED(pvar_write)
WATTLINE_SERVED(category_get_pvars)

// What these allocate is MPI's, and they must fail for a client that has not opened the interface.
WATTLINE_UNCHANGED(cvar_get_num)
WATTLINE_UNCHANGED(cvar_get_index)
WATTLINE_UNCHANGED(cvar_get_info)
WATTLINE_UNCHANGED(cvar_handle_alloc)
WATTLINE_UNCHANGED(cvar_handle_free)
WATTLINE_UNCHANGED(cvar_read)
WATTLINE_UNCHANGED(cvar_write)
WATTLINE_UNCHANGED(category_get_num)
WATTLINE_UNCHANGED(category_get_index)
WATTLINE_UNCHANGED(category_get_info)
WATTLINE_UNCHANGED(category_get_cvars)
WATTLINE_UNCHANGED(category_get_categories)
WATTLINE_UNCHANGED(category_changed)
WATTLINE_UNCHANGED(enum_get_info)
WATTLINE_UNCHANGED(enum_get_item)
WATTLINE_UNCHANGED(event_handle_alloc)
WATTLINE_UNCHANGED(event_register_callback)

}  // namespace wattline::probe::memory::mpit
