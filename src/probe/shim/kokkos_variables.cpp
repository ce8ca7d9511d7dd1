// No one setting of Kokkos's two tool variables suits every release:
//
//   before 3.7   reads KOKKOS_PROFILE_LIBRARY only, and throws if --kokkos-tools-library differs from it
//   since 3.7    reads KOKKOS_TOOLS_LIBS, complains if the other is set, and aborts if the two differ
//
// So `record` sets the new one, and this getenv answers for both once it is known who asks, and whether the
// user has named a tool in the meantime. Kokkos loads one tool only, which is then the user's.
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstring>
#include <string_view>

#include "probe/services.hpp"
#include "probe/undisturbed.hpp"

namespace wattline::probe {
namespace {

constexpr const char* new_variable = "KOKKOS_TOOLS_LIBS";
constexpr const char* old_variable = "KOKKOS_PROFILE_LIBRARY";

using Getenv = char*(const char*);
std::atomic<Getenv*> next_getenv = nullptr;

/// Not at the first call, which may come from inside an allocator that dlsym needs.
[[gnu::constructor]] void find_next_getenv() {
  next_getenv = reinterpret_cast<Getenv*>(::dlsym(RTLD_NEXT, "getenv"));
}

char* plain_getenv(const char* name) {
  if (Getenv* next = next_getenv.load(std::memory_order_relaxed)) return next(name);
  const std::size_t length = std::strlen(name);
  for (char** entry = environ; length > 0 && entry != nullptr && *entry != nullptr; ++entry) {
    if (std::strncmp(*entry, name, length) == 0 && (*entry)[length] == '=') return *entry + length + 1;
  }
  return nullptr;
}

bool is_ours(const char* tools) {
  const std::string_view list = tools != nullptr ? tools : "";
  return list.ends_with("/libwattline-kokkos.so") && list.find(';') == std::string_view::npos;
}

bool is_users(const char* tools) {
  return tools != nullptr && tools[0] != '\0' && !is_ours(tools);
}

/// Whether `literal` lies among constants that do not name the new variable. Kokkos is often linked
/// statically, and then has no symbol to tell its release by.
bool comes_from_old_kokkos(const char* literal) {
  const auto visit = [](dl_phdr_info* object, std::size_t /*size*/, void* data) {
    for (int index = 0; index < object->dlpi_phnum; ++index) {
      const auto& segment = object->dlpi_phdr[index];
      const std::uintptr_t offset =
          reinterpret_cast<std::uintptr_t>(data) - object->dlpi_addr - segment.p_vaddr;
      if (segment.p_type != PT_LOAD || offset >= segment.p_memsz) continue;
      const char* start = static_cast<const char*>(data) - offset;
      return ::memmem(start, segment.p_memsz, new_variable, std::strlen(new_variable) + 1) == nullptr ? 1
                                                                                                      : -1;
    }
    return 0;
  };
  return ::dl_iterate_phdr(visit, const_cast<char*>(literal)) == 1;
}

/// The flag is --kokkos-tools-library before 3.7, and --kokkos-tools-libs since.
bool has_tool_flag() {
  constexpr std::string_view flag = "--kokkos-tools-lib";
  const int descriptor = ::open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  std::array<char, 512> block{};
  std::size_t matched = 0;
  bool found = false;
  for (ssize_t bytes = 0; !found && (bytes = ::read(descriptor, block.data(), block.size())) > 0;) {
    for (const char letter : std::string_view(block.data(), bytes)) {
      const bool fits = matched < flag.size() && letter == flag[matched];
      matched = letter == '\0' ? 0 : (fits ? matched + 1 : SIZE_MAX);
      found = found || matched == flag.size();
    }
  }
  ::close(descriptor);
  return found;
}

char* tool_for(const char* variable, bool is_new) {
  const Undisturbed undisturbed;
  char* const new_tools = plain_getenv(new_variable);
  char* const old_tools = plain_getenv(old_variable);
  char* const asked = is_new ? new_tools : old_tools;
  if (!is_users(new_tools) && !is_users(old_tools) && !has_tool_flag()) {
    if (!is_ours(new_tools)) return asked;
    if (is_new) return new_tools;
    // An empty value would differ from the new variable's.
    return comes_from_old_kokkos(variable) ? new_tools : nullptr;
  }
  if (const Services* table = services(); table != nullptr && table->wanted(wire::NameKind::region)) {
    table->warn("probe-displaced",
                "Kokkos regions were not traced, because Kokkos loads one tool only and was given another; "
                "leave out KOKKOS_TOOLS_LIBS, KOKKOS_PROFILE_LIBRARY and --kokkos-tools-libs to trace them");
  }
  return is_ours(asked) ? nullptr : asked;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] char* getenv(const char* name) noexcept {
  if (name[0] == 'K') [[unlikely]] {
    const bool is_new = std::strcmp(name, new_variable) == 0;
    if (is_new || std::strcmp(name, old_variable) == 0) return tool_for(name, is_new);
  }
  return plain_getenv(name);
}

}  // namespace wattline::probe
