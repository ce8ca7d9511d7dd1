#include "app/container_flags.hpp"

#include "record/tracing/containers.hpp"

namespace wattline {

std::string known_container_runtimes() {
  return container_runtime_names();
}

std::string flags_for_container(std::string_view runtime, const TraceOptions& trace) {
  return container_flags_here(container_runtime_named(runtime), trace);
}

}  // namespace wattline
