#include "analysis/energy/mpi_calls.hpp"

#include <algorithm>
#include <array>

namespace wattline {
namespace {

// clang-format off
constexpr auto waiting_calls = std::to_array<std::string_view>({
    "Send", "Ssend", "Rsend", "Recv", "Mrecv", "Sendrecv", "Sendrecv_replace",
    "Probe", "Mprobe", "Iprobe", "Improbe", "Parrived", "Request_get_status",
    "Wait", "Waitall", "Waitany", "Waitsome", "Test", "Testall", "Testany", "Testsome",
    "Barrier", "Bcast", "Reduce", "Allreduce", "Reduce_scatter", "Reduce_scatter_block", "Scan", "Exscan",
    "Gather", "Gatherv", "Scatter", "Scatterv", "Allgather", "Allgatherv", "Alltoall", "Alltoallv", "Alltoallw",
    "Neighbor_allgather", "Neighbor_allgatherv", "Neighbor_alltoall", "Neighbor_alltoallv", "Neighbor_alltoallw",
    "Win_fence", "Win_start", "Win_complete", "Win_wait", "Win_test", "Win_lock", "Win_lock_all",
    "Win_unlock", "Win_unlock_all", "Win_flush", "Win_flush_all",
    "Finalize", "Session_finalize",
});
// clang-format on

}  // namespace

bool is_waiting_call(std::string_view name) {
  if (!name.starts_with("MPI_")) return false;
  name.remove_prefix(4);
  if (name.ends_with("_c")) name.remove_suffix(2);
  return std::ranges::find(waiting_calls, name) != waiting_calls.end();
}

}  // namespace wattline
