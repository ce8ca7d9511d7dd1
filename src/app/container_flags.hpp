#pragma once

#include <string>
#include <string_view>

#include "record/tracing/trace_options.hpp"

namespace wattline {

/// The names that `flags_for_container` takes, as a list in words.
std::string known_container_runtimes();

/// The shell words with which a runtime lets its program reach the recorder. Under `record` they are for
/// that run, and otherwise for any run. Throws `Error` for an unknown runtime.
std::string flags_for_container(std::string_view runtime, const TraceOptions& trace);

}  // namespace wattline
