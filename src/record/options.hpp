#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "record/tracing/trace_options.hpp"

namespace wattline {

struct RecordOptions {
  std::filesystem::path output;  ///< Empty for a default name in the current folder.
  bool force = false;
  Nanos interval = 10 * millisecond;
  std::filesystem::path sysroot = "/";
  /// Exactly one of these two is given.
  std::vector<std::string> command;
  std::optional<Nanos> duration;
  TraceOptions trace;
};

}  // namespace wattline
