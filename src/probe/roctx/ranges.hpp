// ROCTx ranges as regions, for the preloaded probe and for the rocprofiler-sdk one.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "probe/services.hpp"

namespace wattline::probe {

/// The preloaded probe exports this as `wattline_roctx_is_forwarding`. It is true while the calling thread is
/// inside a call that this probe has seen and passed on.
using IsForwarding = bool();

class RoctxRanges {
 public:
  /// Both give the range's level, or -1.
  static int push(const char* name) {
    const Services* table = services();
    return table != nullptr ? table->push(domain, name != nullptr ? name : unnamed) : -1;
  }
  static int pop() {
    const Services* table = services();
    return table != nullptr ? table->pop(domain) : -1;
  }

  /// `id` is the one that the program holds.
  void start(std::uint64_t id, const char* name) {
    const Services* table = services();
    if (table == nullptr || !table->wanted(wire::NameKind::region)) return;
    Slot* slot = exchange_key(id, 0, id + 1);
    if (slot == nullptr) {
      return table->warn("roctx-ranges",
                         "some ROCTx ranges are missing, because thousands were open at once");
    }
    slot->range = table->start_range(name != nullptr ? name : unnamed);
  }

  void stop(std::uint64_t id) {
    Slot* slot = id < taken - 1 ? exchange_key(id, id + 1, taken) : nullptr;
    if (slot == nullptr) return;
    services()->stop_range(slot->range);
    slot->key = 0;
  }

 private:
  /// "ROCTx". Both probes use it, so a range that one sees pushed can be popped through the other.
  static constexpr std::uint64_t domain = 0x524f435478;
  static constexpr const char* unnamed = "(unnamed)";
  static constexpr std::uint64_t taken = UINT64_MAX;

  struct Slot {
    std::atomic<std::uint64_t> key;  ///< The id plus one; zero where it is free.
    std::atomic<std::uint32_t> range;
  };

  Slot* exchange_key(std::uint64_t id, std::uint64_t from, std::uint64_t to) {
    // Ids count up, so an odd stride leaves a run of ranges that stay open at once.
    constexpr std::uint64_t stride = 6271;
    for (std::uint64_t step = 0; step < 64; ++step) {
      Slot& slot = slots_[(id + step * stride) % slots_.size()];
      std::uint64_t expected = from;
      if (slot.key == from && slot.key.compare_exchange_strong(expected, to)) return &slot;
    }
    return nullptr;
  }

  std::array<Slot, 16384> slots_{};
};

}  // namespace wattline::probe
