#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "formats/traces/trace.hpp"

namespace wattline::formats {

/// Fills a trace, giving each name and each track one position.
class TraceBuilder {
 public:
  explicit TraceBuilder(std::string file) { trace_.file = std::move(file); }

  Trace& trace() { return trace_; }

  /// These throw `Error` beyond the limits on names and tracks.
  std::uint32_t name(std::string_view text);
  std::uint32_t track(const Track& track);

 private:
  struct TextHash {
    using is_transparent = void;
    std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
  };
  using Positions = std::unordered_map<std::string, std::uint32_t, TextHash, std::equal_to<>>;

  void check_room(std::size_t count, std::string_view what) const;

  Trace trace_;
  Positions names_;
  Positions tracks_;
  std::string track_key_;
};

}  // namespace wattline::formats
