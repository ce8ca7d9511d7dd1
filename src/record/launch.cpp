#include "record/launch.hpp"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <initializer_list>
#include <limits>

#include "base/formatted.hpp"
#include "base/text.hpp"
#include "record/process_state.hpp"
#include "wire/hash.hpp"

namespace wattline {
namespace {

std::string value_of(const Environment& environment, std::string_view name) {
  const auto found = environment.find(name);
  return found == environment.end() ? "" : found->second;
}

/// The first of these variables that holds a count.
std::optional<int> first_count(const Environment& environment,
                               std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    const auto number = parse_integer(value_of(environment, name));
    if (number && *number >= 0 && *number <= std::numeric_limits<int>::max())
      return static_cast<int>(*number);
  }
  return std::nullopt;
}

std::optional<std::string> pmix_launch(const Environment& environment) {
  std::string name = value_of(environment, "PMIX_NAMESPACE");
  if (name.empty()) name = value_of(environment, "OMPI_MCA_ess_base_jobid");
  if (name.empty()) return std::nullopt;
  // Open MPI 4 has only 65,536 namespaces. The address of mpirun tells apart the launches that share one.
  const auto hash = wire::hash_of(name + value_of(environment, "OMPI_MCA_orte_hnp_uri"));
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.'; }, '-');
  return formatted("mpi-{:.48}-{:08x}", name, hash & 0xffffffff);
}

std::optional<std::string> slurm_launch(const Environment& environment) {
  const auto job = first_count(environment, {"SLURM_JOB_ID", "SLURM_JOBID"});
  // The batch and interactive steps have ids near 2^32, and so count as none.
  const auto step = first_count(environment, {"SLURM_STEP_ID", "SLURM_STEPID"});
  // The commands of `srun --pty bash`, or of a script that is a step's only task, are not one launch.
  const bool alone =
      environment.contains("SLURM_PTY_PORT") || value_of(environment, "SLURM_STEP_NUM_TASKS") == "1";
  if (!job || !step || alone) return std::nullopt;
  const int restarts = first_count(environment, {"SLURM_RESTART_COUNT"}).value_or(0);
  return formatted("slurm-{}.{}{}", *job, *step, restarts > 0 ? formatted("-r{}", restarts) : "");
}

/// MPICH's launcher sets no job id, but the ranks of a node are children of one proxy.
std::optional<std::string> hydra_launch(const Environment& environment) {
  if (!first_count(environment, {"PMI_RANK", "PMI_ID"})) return std::nullopt;
  const pid_t parent = ::getppid();
  return formatted("mpi-{}-{}", parent, birth_of_running_process(parent).value_or(0));
}

}  // namespace

std::optional<std::string> launch_id(const Environment& environment) {
  // Under mpirun in a Slurm job, only the ranks on other nodes are in a step, so the namespace comes first.
  const bool by_srun = value_of(environment, "PMIX_NAMESPACE").starts_with("slurm.pmix.");
  auto slurm = slurm_launch(environment);
  if (by_srun && slurm) return slurm;
  if (auto pmix = pmix_launch(environment)) return pmix;
  return slurm ? slurm : hydra_launch(environment);
}

std::optional<int> rank_in(const Environment& environment) {
  // Slurm's comes last: under mpirun it numbers the daemons, not the ranks.
  return first_count(environment, {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PMI_ID",
                                   "MV2_COMM_WORLD_RANK", "PALS_RANKID", "FLUX_TASK_RANK", "SLURM_PROCID"});
}

}  // namespace wattline
