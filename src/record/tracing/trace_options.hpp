#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/time.hpp"

namespace wattline {

struct TraceOptions {
  bool regions = true;
  bool mpi = true;
  bool kernels = true;
  bool memory = false;
  /// Both count from the program's start.
  std::optional<Nanos> from;
  std::optional<Nanos> to;
  /// Tracing stops when the node's file has this size.
  std::optional<std::uint64_t> max_bytes;

  bool any() const { return regions || mpi || kernels || memory; }
};

/// As `--trace` takes it: "regions,mpi", or "none".
inline std::string traced_kinds_text(const TraceOptions& trace) {
  const std::string text = std::string(trace.regions ? ",regions" : "") + (trace.mpi ? ",mpi" : "") +
                           (trace.kernels ? ",kernels" : "");
  return text.empty() ? "none" : text.substr(1);
}

}  // namespace wattline
