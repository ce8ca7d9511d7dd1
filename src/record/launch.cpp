#include "record/launch.hpp"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <initializer_list>
#include <limits>

#include "base/formatted.hpp"
#include "base/text.hpp"
#include "record/process_state.hpp"
#include "sensors/cpu_model/process_tree.hpp"
#include "wire/hash.hpp"

namespace wattline {
namespace {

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

std::optional<int> slurm_job(const Environment& environment) {
  return first_count(environment, {"SLURM_JOB_ID", "SLURM_JOBID"});
}

std::string restart_suffix(const Environment& environment, std::string_view variable) {
  const int restarts = first_count(environment, {variable}).value_or(0);
  return restarts > 0 ? formatted("-r{}", restarts) : "";
}

std::string mpi_name(std::string name, const std::string& more_to_hash) {
  const auto hash = wire::hash_of(name + more_to_hash);
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.'; }, '-');
  return formatted("mpi-{:.48}-{:08x}", name, hash & 0xffffffff);
}

std::string named_after(std::string_view prefix, pid_t process) {
  return formatted("{}-{}-{}", prefix, process, birth_of_running_process(process).value_or(0));
}

std::optional<std::string> pmix_launch(const Environment& environment) {
  std::string name = value_of(environment, "PMIX_NAMESPACE");
  if (name.empty()) name = value_of(environment, "OMPI_MCA_ess_base_jobid");
  if (name.empty()) return std::nullopt;
  // Open MPI 4 has only 65,536 namespaces. The address of mpirun tells apart the launches that share one.
  return mpi_name(name, value_of(environment, "OMPI_MCA_orte_hnp_uri"));
}

bool has_pmi_rank(const Environment& environment) {
  return first_count(environment, {"PMI_RANK", "PMI_ID"}).has_value();
}

struct HydraProxy {
  pid_t process = 0;
  std::string control_port;  ///< Where mpiexec listens, as HOST:PORT.
};

/// A wrapper script may stand between the proxy and this process.
std::optional<HydraProxy> hydra_proxy(const Environment& environment) {
  if (!has_pmi_rank(environment)) return std::nullopt;
  for (pid_t process = ::getppid(); process > 1; process = parent_of(process)) {
    const std::vector<std::string> words = command_line_of(process);
    if (words.empty() || !words.front().ends_with("hydra_pmi_proxy")) continue;
    const auto flag = std::ranges::find(words, "--control-port");
    return HydraProxy{process, words.end() - flag >= 2 ? flag[1] : ""};
  }
  return std::nullopt;
}

/// MPICH's launcher sets no job id, but it tells the proxy on every node the same address.
std::optional<std::string> hydra_launch(const Environment& environment) {
  const auto proxy = hydra_proxy(environment);
  if (!proxy) return std::nullopt;
  const bool on_one_node = value_of(environment, "MPI_LOCALNRANKS") == value_of(environment, "PMI_SIZE");
  const std::string intel_id = value_of(environment, "I_MPI_HYDRA_UUID");
  const std::string name = intel_id.empty() ? proxy->control_port : intel_id;
  // A port comes round again far sooner than a process id with its time.
  if (on_one_node || name.empty()) return named_after("mpi", proxy->process);
  return mpi_name(name, job_id(environment).value_or(""));
}

bool is_torch_worker(const Environment& environment) {
  const auto is_set = [&](const char* name) { return environment.contains(name); };
  return is_set("RANK") && (is_set("LOCAL_RANK") || is_set("WORLD_SIZE") || is_set("TORCHELASTIC_RUN_ID"));
}

/// Launchers that have no name for a launch, or none that other launchers' variables do not outrank.
std::optional<std::string> other_launch(const Environment& environment) {
  if (const std::string id = value_of(environment, "PALS_APID"); !id.empty()) return mpi_name(id, "");
  if (const std::string id = value_of(environment, "FLUX_JOB_ID"); !id.empty()) return mpi_name(id, "");
  if (has_pmi_rank(environment) ||
      first_count(environment, {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "MV2_COMM_WORLD_RANK"}))
    return named_after("mpi", ::getppid());
  // A Kubernetes pod has RANK and WORLD_SIZE for all its commands, but no LOCAL_RANK.
  const bool is_worker = is_torch_worker(environment) && environment.contains("LOCAL_RANK");
  if (!is_worker && !environment.contains("TORCHELASTIC_RUN_ID")) return std::nullopt;
  return named_after("torch", ::getppid()) + restart_suffix(environment, "TORCHELASTIC_RESTART_COUNT");
}

}  // namespace

std::string value_of(const Environment& environment, std::string_view name) {
  const auto found = environment.find(name);
  return found == environment.end() ? "" : found->second;
}

std::optional<std::string> slurm_step_id(const Environment& environment) {
  const auto job = slurm_job(environment);
  // The batch and interactive steps have ids near 2^32, and so count as none.
  const auto step = first_count(environment, {"SLURM_STEP_ID", "SLURM_STEPID"});
  // The commands of `srun --pty bash` are not one launch.
  if (!job || !step || environment.contains("SLURM_PTY_PORT")) return std::nullopt;
  return formatted("slurm-{}.{}{}", *job, *step, restart_suffix(environment, "SLURM_RESTART_COUNT"));
}

std::optional<std::string> launch_id(const Environment& environment) {
  // Under mpirun in a Slurm job, the steps are those of its daemons, and the first node may be in none.
  if (auto hydra = hydra_launch(environment)) return hydra;
  const bool by_srun = value_of(environment, "PMIX_NAMESPACE").starts_with("slurm.pmix.");
  auto slurm = slurm_step_id(environment);
  if (by_srun && slurm) return slurm;
  if (auto pmix = pmix_launch(environment)) return pmix;
  return slurm ? slurm : other_launch(environment);
}

std::optional<std::string> job_id(const Environment& environment) {
  if (const auto job = slurm_job(environment)) {
    const std::string cluster = value_of(environment, "SLURM_CLUSTER_NAME");
    const int whole = first_count(environment, {"SLURM_ARRAY_JOB_ID", "SLURM_HET_JOB_ID"}).value_or(*job);
    return formatted("slurm-{}{}{}", whole, cluster.empty() ? "" : "@", cluster);
  }
  for (const char* name : {"PBS_JOBID", "LSB_JOBID"}) {
    if (std::string id = value_of(environment, name); !id.empty()) return id;
  }
  // Workers that torchrun restarts are further steps.
  if (environment.contains("TORCHELASTIC_RUN_ID") && !pmix_launch(environment) && !has_pmi_rank(environment))
    return named_after("torch", ::getppid());
  return std::nullopt;
}

std::string slurm_attempt(const Environment& environment) {
  const auto job = slurm_job(environment);
  return job ? formatted("slurm-{}{}", *job, restart_suffix(environment, "SLURM_RESTART_COUNT")) : "";
}

bool is_in_batch_script(const Environment& environment) {
  const auto is_set = [&](const char* name) { return environment.contains(name); };
  return slurm_job(environment) && !is_set("SLURM_PTY_PORT") &&
         (is_set("SLURMD_NODENAME") || is_set("SLURM_ARRAY_JOB_ID") || is_set("SLURM_RESTART_COUNT"));
}

std::optional<std::string> default_run_name(const Environment& environment) {
  auto launch = launch_id(environment);
  if (!launch) return std::nullopt;
  // A script that is a step's only task may record several commands.
  const bool is_in_lone_script =
      launch == slurm_step_id(environment) && value_of(environment, "SLURM_STEP_NUM_TASKS") == "1" &&
      first_count(environment, {"SLURM_TASK_PID"}) != ::getpid() && !is_torch_worker(environment);
  if (is_in_lone_script) return std::nullopt;
  const auto job = slurm_job(environment);
  return job ? formatted("slurm-{}", *job) : launch;
}

Properties describe_launch(const Environment& environment) {
  Properties facts;
  const auto note = [&](const char* key, std::initializer_list<std::string_view> variables) {
    for (const std::string_view name : variables) {
      if (environment.contains(name)) facts.emplace(key, value_of(environment, name));
    }
  };
  if (launch_id(environment) == slurm_step_id(environment)) {
    note("step_nodes", {"SLURM_STEP_NODELIST"});
    return facts;
  }
  note("step_ranks", {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"});
  note("node_ranks", {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"});
  note("job_nodes", {"SLURM_JOB_NODELIST"});
  if (const auto proxy = hydra_proxy(environment)) facts["proxy"] = named_after("hydra", proxy->process);
  return facts;
}

std::optional<int> launcher_rank_in(const Environment& environment) {
  // Slurm's comes last: under mpirun it numbers the daemons, not the ranks.
  return first_count(environment, {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PMI_ID",
                                   "MV2_COMM_WORLD_RANK", "PALS_RANKID", "FLUX_TASK_RANK", "SLURM_PROCID"});
}

std::optional<int> rank_in(const Environment& environment) {
  const auto worker = is_torch_worker(environment) ? first_count(environment, {"RANK"}) : std::nullopt;
  return worker ? worker : launcher_rank_in(environment);
}

}  // namespace wattline
