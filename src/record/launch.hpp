#pragma once

#include <optional>
#include <string>

#include "base/environment.hpp"
#include "model/meter.hpp"

namespace wattline {

/// What the ranks of one srun or mpirun have in common, fit for a file name, such as "slurm-4711.0". Unset
/// for a process that no launcher started.
std::optional<std::string> launch_id(const Environment& environment);
/// The same, for a task of srun only.
std::optional<std::string> slurm_step_id(const Environment& environment);

/// What the steps that may share a run have in common. An array's tasks and a job's restarts are one job.
std::optional<std::string> job_id(const Environment& environment);
/// One array task, or one job between its restarts: "slurm-4711-r1". Empty outside Slurm.
std::string slurm_attempt(const Environment& environment);
bool is_in_batch_script(const Environment& environment);

/// The default run's name without its ending. Unset where separate commands could come to the same name.
std::optional<std::string> default_run_name(const Environment& environment);

/// What lets a report tell which of the launch's nodes are missing.
Properties describe_launch(const Environment& environment);

/// torchrun's rank, else the launcher's.
std::optional<int> rank_in(const Environment& environment);
/// The rank that srun or mpirun gave, which a local launcher's workers inherit.
std::optional<int> launcher_rank_in(const Environment& environment);

/// Empty if it is not set.
std::string value_of(const Environment& environment, std::string_view name);

}  // namespace wattline
