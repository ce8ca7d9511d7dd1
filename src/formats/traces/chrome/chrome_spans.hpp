#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "formats/traces/chrome/chrome_event.hpp"
#include "formats/traces/span_edges.hpp"
#include "formats/traces/trace_builder.hpp"

namespace wattline::formats {

/// Turns trace events into spans on threads and device streams.
class ChromeSpans {
 public:
  explicit ChromeSpans(TraceBuilder& builder) : builder_(builder) {}

  /// False for an event that should be a span and has no usable times.
  bool add(const ChromeEvent& event);
  void finish();

 private:
  void note_metadata(const ChromeEvent& event);
  std::uint32_t track_of(const ChromeEvent& event, bool is_device_work);
  std::uint32_t flow_of(const ChromeEvent& event);
  void adopt_device_processes();

  TraceBuilder& builder_;
  std::vector<SpanEdge> edges_;
  std::map<std::string, std::uint32_t> flows_;
  std::map<std::string, std::string> process_names_;
  std::map<std::pair<std::string, std::string>, std::string> thread_names_;
};

}  // namespace wattline::formats
