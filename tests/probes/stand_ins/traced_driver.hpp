// What the stand-in driver shares with the stand-in CUPTI and with their guest.
#pragma once

#include <cuda.h>

#include <chrono>
#include <cstdint>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming): cuda.h names these and leaves them opaque.
struct CUfunc_st {
  const char* symbol;
  std::int64_t duration_ns;
};
/// Its kernels run side by side.
struct CUgraphExec_st {
  std::vector<CUfunc_st> kernels;
};
// NOLINTEND(readability-identifier-naming)

namespace wattline::stand_in {

enum class Call { launch, graph_launch, copy_to_device, fill, peer_copy };

struct Work {
  const char* symbol;
  std::int64_t start;
  std::int64_t end;
};

class DriverObserver {
 public:
  virtual ~DriverObserver() = default;
  /// Gives the call's correlation id.
  virtual std::uint32_t enter(Call call) = 0;
  virtual void queued(Call call, std::uint32_t correlation, std::uint32_t device, const Work& work) = 0;
};

void observe_driver(DriverObserver* observer);
int synchronisations();

inline std::int64_t monotonic_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace wattline::stand_in
