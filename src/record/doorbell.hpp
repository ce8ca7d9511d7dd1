#pragma once

#include <atomic>
#include <cstdint>

#include "base/time.hpp"

namespace wattline {

/// Cuts a thread's sleep short. std::condition_variable would follow the wall clock before glibc 2.30, and
/// that clock can step.
class Doorbell {
 public:
  /// Take this before looking for work, so that a ring in between is not missed.
  std::uint32_t rings() const { return rings_; }
  void ring();
  /// Returns at the deadline, or as soon as there have been more rings than `rings_seen`.
  void sleep_until(Nanos deadline, std::uint32_t rings_seen);

 private:
  std::atomic<std::uint32_t> rings_ = 0;
};

}  // namespace wattline
