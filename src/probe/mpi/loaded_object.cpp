#include "probe/mpi/loaded_object.hpp"

#include <algorithm>
#include <cstring>

namespace wattline::probe::mpi {
namespace {

constexpr char own_byte = 0;
std::size_t objects_at_start = SIZE_MAX;

[[gnu::constructor]] void count_objects_at_start() {
  std::size_t count = 0;
  find_object([&](const LoadedObject& /*object*/) { return ++count == 0; });
  objects_at_start = count;
}

/// Both give the first symbol with the name's hash that `matches` accepts, or zero.
template <typename Matches>
std::uint32_t search_gnu_hash(const std::uint32_t* table, const char* name, Matches matches) {
  std::uint32_t hash = 5381;
  for (; *name != '\0'; ++name) hash = hash * 33 + static_cast<unsigned char>(*name);
  const std::uint32_t bucket_count = table[0];
  const std::uint32_t first_symbol = table[1];
  const std::uint32_t* buckets = table + 4 + std::size_t{table[2]} * 2;  // After a filter of 64-bit words.
  const std::uint32_t* hashes = buckets + bucket_count;
  for (std::uint32_t index = bucket_count > 0 ? buckets[hash % bucket_count] : 0; index != 0; ++index) {
    const std::uint32_t stored = hashes[index - first_symbol];
    if ((stored | 1) == (hash | 1) && matches(index)) return index;
    if ((stored & 1) != 0) break;
  }
  return 0;
}

template <typename Matches>
std::uint32_t search_sysv_hash(const std::uint32_t* table, const char* name, Matches matches) {
  std::uint32_t hash = 0;
  for (; *name != '\0'; ++name) {
    hash = (hash << 4) + static_cast<unsigned char>(*name);
    hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
  }
  const std::uint32_t bucket_count = table[0];
  const std::uint32_t* chains = table + 2 + bucket_count;
  std::uint32_t index = bucket_count > 0 ? table[2 + hash % bucket_count] : 0;
  while (index != 0 && !matches(index)) index = chains[index];
  return index;
}

}  // namespace

LoadedObject::LoadedObject(const dl_phdr_info& info)
    : base_(info.dlpi_addr),
      path_(info.dlpi_name != nullptr ? info.dlpi_name : ""),
      segments_(info.dlpi_phdr, info.dlpi_phnum) {}

AddressRange LoadedObject::range() const {
  AddressRange range{UINTPTR_MAX, 0};
  for (const Elf64_Phdr& segment : segments_) {
    if (segment.p_type != PT_LOAD) continue;
    range.start = std::min(range.start, base_ + segment.p_vaddr);
    range.end = std::max(range.end, base_ + segment.p_vaddr + segment.p_memsz);
  }
  return range.start < range.end ? range : AddressRange{};
}

Word LoadedObject::entry(Elf64_Sxword tag) const {
  const auto dynamic = std::ranges::find(segments_, Elf64_Word{PT_DYNAMIC}, &Elf64_Phdr::p_type);
  if (dynamic == segments_.end()) return 0;
  for (const auto* item = at<const Elf64_Dyn>(dynamic->p_vaddr); item->d_tag != DT_NULL; ++item) {
    if (item->d_tag == tag) return item->d_un.d_val;
  }
  return 0;
}

void* LoadedObject::find(const char* symbol) const {
  const auto* symbols = table<const Elf64_Sym>(DT_SYMTAB);
  const auto* names = table<const char>(DT_STRTAB);
  if (symbols == nullptr || names == nullptr) return nullptr;
  const auto matches = [&](std::uint32_t index) {
    return symbols[index].st_shndx != SHN_UNDEF && std::strcmp(names + symbols[index].st_name, symbol) == 0;
  };
  std::uint32_t index = 0;
  if (const auto* gnu = table<const std::uint32_t>(DT_GNU_HASH)) {
    index = search_gnu_hash(gnu, symbol, matches);
  } else if (const auto* sysv = table<const std::uint32_t>(DT_HASH)) {
    index = search_sysv_hash(sysv, symbol, matches);
  }
  // An indirect function's address is that of the code which chooses it.
  const bool usable = index != 0 && ELF64_ST_TYPE(symbols[index].st_info) != STT_GNU_IFUNC;
  return usable ? at<void>(symbols[index].st_value) : nullptr;
}

std::optional<LoadedObject> object_holding(const void* address) {
  return find_object([&](const LoadedObject& object) { return object.range().holds(address); });
}

LoadedObject own_object() {
  return *object_holding(&own_byte);
}

std::optional<LoadedObject> later_object_defining(const char* symbol) {
  bool later = false;
  return find_object([&](const LoadedObject& object) {
    if (later) return object.find(symbol) != nullptr;
    later = object.range().holds(&own_byte);
    return false;
  });
}

bool was_loaded_at_start(const void* address) {
  std::size_t count = 0;
  const auto holds = [&](const LoadedObject& object) {
    return ++count <= objects_at_start && object.range().holds(address);
  };
  return find_object(holds).has_value();
}

std::uint64_t objects_ever_loaded() {
  std::uint64_t count = 0;
  ::dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* result) {
        *static_cast<std::uint64_t*>(result) = info->dlpi_adds;
        return 1;
      },
      &count);
  return count;
}

}  // namespace wattline::probe::mpi
