#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "wire/record.hpp"

namespace wattline::wire {

/// Calls that came too fast to be written one by one, summed by name. It lies in the ring's header, where the
/// recorder finds the last calls of a thread that has ended or was killed.
struct CallBatch {
  struct Sum {
    std::uint32_t name;  ///< A name number.
    std::uint32_t calls;
    std::uint64_t ticks;  ///< Inside the calls.
  };

  std::uint64_t position;  ///< The batch follows this many words of the ring; with more, it has been written.
  std::uint64_t start_ticks;
  std::uint64_t open_since;  ///< When the call of `open_name` began; zero between calls.
  std::uint32_t open_name;
  std::uint32_t used;
  std::array<Sum, 16> sums;

  /// Gives `event(Tag, name number or count, ticks)` one stretch for each name, as long as its calls
  /// together. The stretches lie end to end, so they are over before the last call was. The open call is not
  /// among them.
  template <typename Event>
  void replay(Event event) const {
    std::uint64_t ticks = start_ticks;
    for (std::size_t index = 0; index < std::min<std::size_t>(used, sums.size()); ++index) {
      const Sum& sum = sums[index];
      if (sum.calls == 0) continue;
      if (sum.calls > 1) event(Tag::more_calls, sum.calls - 1, ticks);
      event(Tag::begin, sum.name, ticks);
      event(Tag::end, sum.name, ticks += sum.ticks);
    }
  }
};

}  // namespace wattline::wire
