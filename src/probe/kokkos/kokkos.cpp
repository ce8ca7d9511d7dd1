// A Kokkos tool. Everything becomes a host region, and the GPU probes credit it with the kernels that it
// launched, so nothing has to be fenced.
#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "probe/services.hpp"

namespace wattline::probe {
namespace {

/// As in Kokkos_Profiling_C_Interface.h, whose layouts are the same in every release.
struct SpaceHandle {
  char name[64];
};
struct ToolSettings {
  bool requires_global_fencing;
};

/// Their addresses are the domains: a dispatch must end even if it leaves a region open.
char regions;
char dispatches;

void push(const char& domain, const char* name) {
  if (const Services* table = services()) table->push(reinterpret_cast<std::uintptr_t>(&domain), name);
}

void pop(const char& domain) {
  if (const Services* table = services()) table->pop(reinterpret_cast<std::uintptr_t>(&domain));
}

void begin_dispatch(const char* label, std::uint64_t* id) {
  *id = 0;
  push(dispatches, label);
}

/// Its id is its position. Sections overlap freely and may stop on another thread.
struct Section {
  std::atomic<char*> name;  ///< Null where the place is free.
  std::atomic<std::uint32_t> range;
};
std::array<Section, 16384> sections;

void stop_section(std::uint32_t id) {
  if (id < sections.size() && services() != nullptr) services()->stop_range(sections[id].range.exchange(0));
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void kokkosp_init_library(int /*position*/, std::uint64_t interface, std::uint32_t /*devices*/,
                          void* /*device_list*/) {
  constexpr std::uint64_t first_with_settings = 20210225;
  if (interface >= first_with_settings || services() == nullptr) return;
  services()->warn("kokkos-fences",
                   "Kokkos before 3.4 waits for the device around every dispatch while any tool is loaded, "
                   "which may have slowed the program; update it, or unset KOKKOS_TOOLS_LIBS in the command");
}

void kokkosp_request_tool_settings(std::uint32_t /*count*/, ToolSettings* settings) {
  settings->requires_global_fencing = false;
}

void kokkosp_push_profile_region(const char* name) {
  push(regions, name);
}
void kokkosp_pop_profile_region() {
  pop(regions);
}

void kokkosp_begin_parallel_for(const char* label, std::uint32_t /*device*/, std::uint64_t* id) {
  begin_dispatch(label, id);
}
void kokkosp_begin_parallel_reduce(const char* label, std::uint32_t /*device*/, std::uint64_t* id) {
  begin_dispatch(label, id);
}
void kokkosp_begin_parallel_scan(const char* label, std::uint32_t /*device*/, std::uint64_t* id) {
  begin_dispatch(label, id);
}
void kokkosp_end_parallel_for(std::uint64_t /*id*/) {
  pop(dispatches);
}
void kokkosp_end_parallel_reduce(std::uint64_t /*id*/) {
  pop(dispatches);
}
void kokkosp_end_parallel_scan(std::uint64_t /*id*/) {
  pop(dispatches);
}

void kokkosp_begin_deep_copy(SpaceHandle to, const char* /*to_label*/, const void* /*to_address*/,
                             SpaceHandle from, const char* /*from_label*/, const void* /*from_address*/,
                             std::uint64_t /*bytes*/) {
  std::array<char, 160> name{};
  std::snprintf(name.data(), name.size(), "Kokkos::deep_copy %.63s to %.63s", from.name, to.name);
  push(dispatches, name.data());
}
void kokkosp_end_deep_copy() {
  pop(dispatches);
}

void kokkosp_create_profile_section(const char* name, std::uint32_t* id) {
  *id = UINT32_MAX;
  if (services() == nullptr) return;
  char* copy = ::strdup(name);
  for (std::uint32_t place = 0; copy != nullptr && place < sections.size(); ++place) {
    char* none = nullptr;
    if (sections[place].name != nullptr || !sections[place].name.compare_exchange_strong(none, copy))
      continue;
    *id = place;
    return;  // NOLINT(clang-analyzer-unix.Malloc): the section owns the copy.
  }
  std::free(copy);
  services()->warn("kokkos-sections",
                   "some Kokkos profile sections are missing, because thousands were never destroyed");
}

void kokkosp_start_profile_section(std::uint32_t id) {
  const char* name = id < sections.size() ? sections[id].name.load() : nullptr;
  if (name != nullptr && sections[id].range == 0) sections[id].range = services()->start_range(name);
}

void kokkosp_stop_profile_section(std::uint32_t id) {
  stop_section(id);
}

void kokkosp_destroy_profile_section(std::uint32_t id) {
  stop_section(id);
  if (id < sections.size()) std::free(sections[id].name.exchange(nullptr));
}
}
#pragma GCC visibility pop

}  // namespace wattline::probe
