#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "formats/traces/trace.hpp"

namespace wattline::formats {

struct SpanPlace {
  std::size_t trace = 0;
  std::size_t span = 0;

  auto operator<=>(const SpanPlace&) const = default;
};

struct Launch {
  SpanPlace call;
  SpanPlace work;
};

/// Ties device work to the calls that launched it, by correlation id, wherever that leaves no doubt. A device
/// whose clock is a little behind, so that work starts before its launch, has its spans moved later.
std::vector<Launch> find_launches(std::span<Trace> traces);

}  // namespace wattline::formats
