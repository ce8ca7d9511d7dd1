#include "analysis/energy/rank_parts.hpp"

#include <algorithm>

#include "analysis/energy/mpi_calls.hpp"
#include "model/kernel_names.hpp"

namespace wattline {

RankParts::RankParts(const std::vector<Activity>& activities) {
  for (const auto& [name, kind] : activities) {
    std::size_t& part = of_activity.emplace_back(kind == ActivityKind::mpi ? mpi : whole);
    if (kind == ActivityKind::kernel && category_of_kernel(name) == KernelCategory::communication)
      part = communication;
    if (kind != ActivityKind::mpi || !is_waiting_call(name)) continue;
    part = first_wait + (std::ranges::find(waiting_calls, name) - waiting_calls.begin());
    if (part == count()) waiting_calls.push_back(name);
  }
}

}  // namespace wattline
