#include "probe/memory/callers.hpp"

#include <unwind.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <string_view>

#include "probe/memory/allocator.hpp"
#include "probe/memory/figures.hpp"

namespace wattline::probe::memory {
namespace {

using mpi::LoadedObject;
using mpi::Word;

enum class Side : std::uint8_t {
  runtime,  ///< It allocates for its caller, as strdup and operator new do.
  either,   ///< Such as hwloc: its caller decides.
  mpi,
  program,
};

constexpr auto runtime_names =
    std::to_array<std::string_view>({"libc.so", "libc-2", "ld-", "libdl", "libpthread", "libstdc++", "libc++",
                                     "libgcc_s", "libgfortran", "libwattline"});

/// Only a shortcut, and a way to know their constructors: in a call, any library is MPI's unless a callback
/// called it.
constexpr auto mpi_names = std::to_array<std::string_view>(
    {"libmpi.", "libmpi_", "libmpich",  "libmpifort", "libopen-pal", "libopen-rte",    "libmca_",
     "mca_",    "libpmix", "libpmi.",   "libpmi2",    "libucp",      "libucs",         "libuct",
     "libucm",  "libucc",  "libfabric", "libpsm",     "libhcoll",    "libwattline-mpi"});

struct Code {
  Side side = Side::either;
  std::uint32_t library = 0;
};

/// By page of code. An entry is one word, so that threads need no lock: page, side, library.
class CodeCache {
 public:
  bool find(const void* address, Code& code) const {
    const Word entry = slot(address).load(std::memory_order_relaxed);
    code = {static_cast<Side>(entry >> 8 & 3), static_cast<std::uint32_t>(entry & 0xff)};
    return entry >> page_bits == page_of(address);
  }
  void put(const void* address, Code code) {
    slot(address).store(page_of(address) << page_bits | static_cast<Word>(code.side) << 8 | code.library,
                        std::memory_order_relaxed);
  }
  void clear() {
    for (auto& entry : entries_) entry.store(0, std::memory_order_relaxed);
  }

 private:
  static constexpr unsigned page_bits = 12;

  static Word page_of(const void* address) { return reinterpret_cast<Word>(address) >> page_bits; }
  std::atomic<Word>& slot(const void* address) const {
    return entries_[page_of(address) * 0x9e3779b97f4a7c15 >> 53];
  }

  mutable std::array<std::atomic<Word>, 2048> entries_{};
};

/// The start addresses of some loaded objects.
class ObjectSet {
 public:
  void add(const LoadedObject& object) {
    if (holds(object)) return;
    if (const std::size_t position = size_.fetch_add(1); position < starts_.size())
      starts_[position] = object.range().start;
  }
  bool holds(const LoadedObject& object) const {
    const auto* end = starts_.begin() + std::min(size_.load(), starts_.size());
    return std::find(starts_.begin(), end, object.range().start) != end;
  }

 private:
  std::array<std::atomic<Word>, 1024> starts_{};
  std::atomic<std::size_t> size_ = 0;
};

constinit CodeCache cache;
constinit ObjectSet callers_of_mpi;
constinit ObjectSet loaded_before_mpi;
constinit ObjectSet loaded_by_mpi;
constinit std::atomic<bool> mpi_is_loading = false;

std::string_view file_name_of(const LoadedObject& object) {
  std::string_view path = object.path();
  path.remove_prefix(path.rfind('/') + 1);
  return path;
}

Side side_of(const LoadedObject& object) {
  const std::string_view name = file_name_of(object);
  const auto starts_name = [&](std::string_view start) { return name.starts_with(start); };
  if (object.is_program()) return Side::program;
  if (std::ranges::any_of(mpi_names, starts_name) || loaded_by_mpi.holds(object)) return Side::mpi;
  if (std::ranges::any_of(runtime_names, starts_name) || object.range().start == next_allocator.code.start)
    return Side::runtime;
  if (callers_of_mpi.holds(object)) return Side::program;
  return mpi_is_loading && !loaded_before_mpi.holds(object) ? Side::mpi : Side::either;
}

/// "libucs" for libucs.so.0.0.0.
std::uint32_t number_of(const LoadedObject& object) {
  std::string_view name = file_name_of(object);
  // MPI's function has left its frame by a tail call.
  if (name.starts_with("libwattline-mpi")) name = "libmpi";
  std::array<char, sizeof(wire::NamedGauge::name)> text{};
  std::copy_n(name.begin(), std::min({name.find(".so"), name.size(), text.size() - 1}), text.begin());
  return number_library(text.data());
}

Code code_at(const void* address) {
  Code code;
  if (cache.find(address, code)) [[likely]] {
    return code;
  }
  const auto object = mpi::object_holding(address);
  code = {object ? side_of(*object) : Side::either, 0};
  if (code.side == Side::either || code.side == Side::mpi)
    code.library = object ? number_of(*object) : number_library("(generated code)");
  cache.put(address, code);
  return code;
}

/// Goes up the stack to the first code that takes a side.
Code walk_stack() {
  struct Walk {
    Code found;
    int frames = 0;
  } walk;
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* state) {
        auto& [found, frames] = *static_cast<Walk*>(state);
        const Word address = _Unwind_GetIP(context);
        if (address == 0 || ++frames > 200) return _URC_END_OF_STACK;
        const Code code =
            code_at(reinterpret_cast<const void*>(address - 1));  // NOLINT(performance-no-int-to-ptr)
        if (found.library == 0) found.library = code.library;
        found.side = code.side;
        return code.side == Side::mpi || code.side == Side::program ? _URC_END_OF_STACK : _URC_NO_REASON;
      },
      &walk);
  return walk.found;
}

}  // namespace

std::uint32_t mpi_library_behind(const void* caller, bool in_mpi) {
  Code code = code_at(caller);
  if (code.side == Side::mpi) return code.library;
  if (code.side == Side::program || !in_mpi) return 0;
  code = walk_stack();
  if (code.side == Side::program) return 0;
  return code.library != 0 ? code.library : number_library("libc");
}

void note_program_code(const void* address) {
  if (code_at(address).side != Side::either) [[likely]] {
    return;
  }
  const auto object = mpi::object_holding(address);
  if (!object) return cache.put(address, {Side::program, 0});
  callers_of_mpi.add(*object);
  cache.clear();
}

void begin_mpi_loading() {
  mpi::find_object([](const LoadedObject& object) {
    loaded_before_mpi.add(object);
    return false;
  });
  mpi_is_loading = true;
}

void end_mpi_loading() {
  mpi::find_object([](const LoadedObject& object) {
    if (side_of(object) == Side::mpi) loaded_by_mpi.add(object);
    return false;
  });
  mpi_is_loading = false;
}

void forget_libraries() {
  cache.clear();
}

}  // namespace wattline::probe::memory
