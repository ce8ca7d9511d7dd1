#pragma once

#include <sched.h>

#include <atomic>

namespace wattline::probe::memory {

/// For a few instructions that allocate nothing and take no other lock.
class SpinLock {
 public:
  class Guard {
   public:
    explicit Guard(SpinLock& lock) : lock_(lock) {
      while (lock.held_.exchange(true, std::memory_order_acquire)) ::sched_yield();
    }
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;
    ~Guard() { lock_.reset(); }

   private:
    SpinLock& lock_;
  };

  /// Also for a forked child, in which the holder does not exist.
  void reset() { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_ = false;
};

}  // namespace wattline::probe::memory
