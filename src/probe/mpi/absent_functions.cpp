#include "probe/mpi/absent_functions.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <string_view>

#include "probe/mpi/library.hpp"

namespace wattline::probe::mpi {
namespace {

/// The memory probe also has this code, and exports more than MPI's functions.
bool is_mpi_name(std::string_view name) {
  return name.starts_with("MPI") || name.starts_with("PMPI") || name.starts_with("mpi");
}

Word page_of(const void* address) {
  return reinterpret_cast<Word>(address) & ~(static_cast<Word>(::getpagesize()) - 1);
}

/// What the loader has left the page of `place` open for.
int protection_of(const LoadedObject& object, const void* place) {
  int protection = PROT_READ;
  for (const Elf64_Phdr& segment : object.segments()) {
    const auto* start = object.at<const char>(segment.p_vaddr);
    if (segment.p_type == PT_GNU_RELRO &&
        AddressRange{page_of(start), page_of(start + segment.p_memsz)}.holds(place))
      return PROT_READ;
    if (segment.p_type != PT_LOAD || place < start || place >= start + segment.p_memsz) continue;
    if ((segment.p_flags & PF_W) != 0) protection |= PROT_WRITE;
    if ((segment.p_flags & PF_X) != 0) protection |= PROT_EXEC;
  }
  return protection;
}

/// Calls `write` with the items writable, if the system allows that.
template <typename Item, typename Write>
void overwrite(const LoadedObject& object, std::span<Item> items, Write write) {
  const auto* start = static_cast<const void*>(items.data());
  const int protection = protection_of(object, start);
  const Word first = page_of(start);
  const std::size_t bytes = reinterpret_cast<Word>(items.data() + items.size()) - first;
  auto* pages = reinterpret_cast<void*>(first);  // NOLINT(performance-no-int-to-ptr): it was rounded.
  if (::mprotect(pages, bytes, protection | PROT_WRITE) != 0) return;
  write();
  ::mprotect(pages, bytes, protection);
}

void clear_weak_references_in(const LoadedObject& object, AddressRange probe) {
  const auto* relocations = object.table<const Elf64_Rela>(DT_RELA);
  const auto* symbols = object.table<const Elf64_Sym>(DT_SYMTAB);
  const auto* names = object.table<const char>(DT_STRTAB);
  if (relocations == nullptr || symbols == nullptr || names == nullptr) return;
  // Those that name no symbol come first, and are nearly all.
  const std::size_t count = object.entry(DT_RELASZ) / sizeof(Elf64_Rela);
  for (std::size_t index = object.entry(DT_RELACOUNT); index < count; ++index) {
    const Elf64_Sym& symbol = symbols[ELF64_R_SYM(relocations[index].r_info)];
    if (ELF64_ST_BIND(symbol.st_info) != STB_WEAK || symbol.st_shndx != SHN_UNDEF) continue;
    void** reference = object.at<void*>(relocations[index].r_offset);
    if (reinterpret_cast<Word>(reference) % alignof(void*) != 0 || !probe.holds(*reference)) continue;
    if (is_mpi_name(names + symbol.st_name) && !later_object_defining(names + symbol.st_name))
      overwrite(object, std::span(reference, 1), [&] { *reference = nullptr; });
  }
}

/// Hides from dlsym each wrapper that the program's MPI library, if it has one, does not define. Libraries
/// that are loaded later still bind to them: glibc gives an object's oldest symbol version to a reference
/// that names none, and gives no hidden version to dlsym.
void hide_absent_functions_from_dlsym() {
  constexpr Elf64_Half oldest_and_hidden = 0x8002;
  const LoadedObject probe = own_object();
  const Library library = Library::first_loaded();
  const bool has_mpi = library.find(Library::telltale) != nullptr;
  const auto* symbols = probe.table<const Elf64_Sym>(DT_SYMTAB);
  const auto* names = probe.table<const char>(DT_STRTAB);
  const std::span versions(probe.table<Elf64_Half>(DT_VERSYM), probe.table<const std::uint32_t>(DT_HASH)[1]);
  // The GNU hash table starts at the first symbol that is defined.
  const std::size_t first_wrapper = probe.table<const std::uint32_t>(DT_GNU_HASH)[1];
  overwrite(probe, versions, [&] {
    for (std::size_t index = first_wrapper; index < versions.size(); ++index) {
      const char* name = names + symbols[index].st_name;
      if (versions[index] == VER_NDX_GLOBAL && is_mpi_name(name) && !(has_mpi && library.find(name)))
        versions[index] = oldest_and_hidden;
    }
  });
}

[[gnu::constructor]] void on_load() {
  const int kept = errno;
  hide_absent_functions_from_dlsym();
  clear_weak_references_to_absent_functions();
  errno = kept;
}

}  // namespace

void clear_weak_references_to_absent_functions() {
  static std::atomic<std::uint64_t> cleared_at = 0;
  const std::uint64_t loaded = objects_ever_loaded();
  if (cleared_at == loaded) return;
  const AddressRange probe = own_object().range();
  find_object([&](const LoadedObject& object) {
    clear_weak_references_in(object, probe);
    return false;
  });
  cleared_at = loaded;
}

}  // namespace wattline::probe::mpi
