#pragma once

#include <optional>
#include <string>

#include "app/record.hpp"

namespace wattline {

struct TraceFlags {
  std::optional<std::string> kinds;
  std::optional<std::string> from;
  std::optional<std::string> to;
  std::optional<std::string> max_size;
  bool memory = false;
};

/// Throws `Error`, naming the flag.
TraceOptions trace_options_from(const TraceFlags& flags);

}  // namespace wattline
