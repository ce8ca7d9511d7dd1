#pragma once

#include <optional>
#include <string>
#include <vector>

namespace wattline {

/// One rank's calls of an MPI function that blocks until other ranks have done their part.
struct WaitRow {
  std::string call;
  double time_s = 0;
  std::optional<double> energy_j;
};

struct RankRow {
  int rank = 0;
  std::string node;
  std::string step;
  std::optional<double> energy_j;  ///< What its threads and kernels took, and `shared_j`.
  /// Where MPI was traced, an equal share of what no rank of its node took, so that ranks add up to the node.
  double shared_j = 0;
  /// Its equal share of what the node's GPUs draw between traced kernels, and so go on drawing while it
  /// waits.
  double idle_devices_w = 0;
  double mpi_time_s = 0;
  std::optional<double> mpi_energy_j;
  std::vector<WaitRow> waits;
  double communication_time_s = 0;  ///< In NCCL's and RCCL's kernels.
  std::optional<double> communication_energy_j;

  void forget_energy() {
    energy_j = mpi_energy_j = communication_energy_j = std::nullopt;
    shared_j = idle_devices_w = 0;
    for (WaitRow& wait : waits) wait.energy_j.reset();
  }
};

}  // namespace wattline
