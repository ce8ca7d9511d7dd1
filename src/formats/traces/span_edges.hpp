#pragma once

#include <cstdint>
#include <vector>

#include "formats/traces/trace.hpp"

namespace wattline::formats {

/// The begin or the end of a span, where a trace lists the two apart.
struct SpanEdge {
  Span span;  ///< Both of its times are the edge's. An end may be unnamed.
  bool is_begin = true;
  /// Nonzero for a span that is tied to no thread: edges with one number nest, and others run beside them.
  std::uint32_t flow = 0;
};

/// Pairs edges, which may come in any order, and adds their spans. What is never ended lasts to the end of
/// the trace. Edges without a partner get a warning.
void add_paired_edges(std::vector<SpanEdge> edges, Trace& trace);

}  // namespace wattline::formats
