// The program and its libraries, read in memory. Unlike dlopen and dlsym, this allocates nothing, leaves
// dlerror alone, sees what was loaded with RTLD_LOCAL, and is safe while constructors and destructors run.
#pragma once

#include <link.h>

#include <cstdint>
#include <optional>
#include <span>

namespace wattline::probe::mpi {

using Word = std::uintptr_t;

struct AddressRange {
  Word start = 0;
  Word end = 0;

  bool holds(const volatile void* address) const {
    return reinterpret_cast<Word>(address) - start < end - start;
  }
};

class LoadedObject {
 public:
  explicit LoadedObject(const dl_phdr_info& info);

  const char* path() const { return path_; }
  bool is_program() const { return path_[0] == '\0'; }
  std::span<const Elf64_Phdr> segments() const { return segments_; }
  AddressRange range() const;

  /// What the file has at `offset` from its base.
  template <typename Item>
  Item* at(Word offset) const {
    return reinterpret_cast<Item*>(base_ + offset);  // NOLINT(performance-no-int-to-ptr): ELF gives numbers.
  }
  /// An entry of the dynamic section; zero if it has none.
  Word entry(Elf64_Sxword tag) const;
  /// The table that such an entry points to, or null.
  template <typename Item>
  Item* table(Elf64_Sxword tag) const {
    // The loader has added the base, except where the section is read-only.
    const Word value = entry(tag);
    return value == 0 ? nullptr : at<Item>(value >= base_ ? value - base_ : value);
  }

  /// The address of a symbol that this very object defines and exports, or null.
  void* find(const char* symbol) const;

 private:
  Word base_;
  const char* path_;
  std::span<const Elf64_Phdr> segments_;
};

/// The first object, in the order of loading, that `wanted` accepts. None is unloaded while it is being
/// asked.
template <typename Predicate>
std::optional<LoadedObject> find_object(Predicate wanted) {
  struct Search {
    Predicate& wanted;
    std::optional<LoadedObject> found;
  } search{wanted, {}};
  ::dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* context) {
        auto& state = *static_cast<Search*>(context);
        if (const LoadedObject object(*info); state.wanted(object)) state.found = object;
        return state.found ? 1 : 0;
      },
      &search);
  return search.found;
}

std::optional<LoadedObject> object_holding(const void* address);
/// The probe itself.
LoadedObject own_object();
/// The first one after the probe.
std::optional<LoadedObject> later_object_defining(const char* symbol);
/// Whether the address lies in an object that was there when the probe was loaded.
bool was_loaded_at_start(const void* address);
/// Rises whenever a library is loaded.
std::uint64_t objects_ever_loaded();

}  // namespace wattline::probe::mpi
