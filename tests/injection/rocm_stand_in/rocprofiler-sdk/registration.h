// NOT AMD's header; see rocprofiler.h beside it.
#pragma once

#include <cstddef>
#include <cstdint>

// NOLINTBEGIN(readability-identifier-naming): the SDK names these.
struct rocprofiler_client_id_t {
  const char* name;
};
using rocprofiler_client_finalize_t = void (*)(rocprofiler_client_id_t);

struct rocprofiler_tool_configure_result_t {
  std::size_t size;
  int (*initialize)(rocprofiler_client_finalize_t, void*);
  void (*finalize)(void*);
  void* tool_data;
};
// NOLINTEND(readability-identifier-naming)

extern "C" [[gnu::visibility("default")]] rocprofiler_tool_configure_result_t* rocprofiler_configure(
    std::uint32_t, const char*, std::uint32_t, rocprofiler_client_id_t*);
