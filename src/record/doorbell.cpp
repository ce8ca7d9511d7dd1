#include "record/doorbell.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>

namespace wattline {

void Doorbell::ring() {
  ++rings_;
  ::syscall(SYS_futex, &rings_, FUTEX_WAKE_PRIVATE, INT_MAX);
}

void Doorbell::sleep_until(Nanos deadline, std::uint32_t rings_seen) {
  const timespec until{deadline / second, deadline % second};
  while (rings_ == rings_seen && monotonic_now() < deadline) {
    ::syscall(SYS_futex, &rings_, FUTEX_WAIT_BITSET_PRIVATE, rings_seen, &until, nullptr,
              FUTEX_BITSET_MATCH_ANY);
  }
}

}  // namespace wattline
