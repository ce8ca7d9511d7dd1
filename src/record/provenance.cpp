#include "record/provenance.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <array>

#include "base/files.hpp"
#include "base/formatted.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "record/launch.hpp"

namespace wattline {
namespace {

constexpr auto allowed = std::to_array<std::string_view>({
    // Devices
    "CUDA_VISIBLE_DEVICES",
    "CUDA_DEVICE_ORDER",
    "NVIDIA_VISIBLE_DEVICES",
    "ROCR_VISIBLE_DEVICES",
    "HIP_VISIBLE_DEVICES",
    "GPU_DEVICE_ORDINAL",
    // Ranks
    "OMPI_COMM_WORLD_RANK",
    "OMPI_COMM_WORLD_SIZE",
    "PMIX_RANK",
    "PMI_RANK",
    "PMI_ID",
    "PMI_SIZE",
    "MV2_COMM_WORLD_RANK",
    "PALS_RANKID",
    "FLUX_TASK_RANK",
    "SLURM_PROCID",
    "RANK",
    "LOCAL_RANK",
    "WORLD_SIZE",
    "TORCHELASTIC_RUN_ID",
    // The job
    "SLURM_CLUSTER_NAME",
    "SLURM_JOB_ID",
    "SLURM_JOB_NAME",
    "SLURM_JOB_PARTITION",
    "SLURM_JOB_NUM_NODES",
    "SLURM_STEP_ID",
    "SLURM_STEP_NUM_NODES",
    "SLURM_ARRAY_JOB_ID",
    "SLURM_ARRAY_TASK_ID",
    "SLURM_RESTART_COUNT",
    "SLURMD_NODENAME",
    "SLURM_NTASKS",
    "SLURM_JOB_CPUS_PER_NODE",
    "SLURM_CPUS_PER_TASK",
    "SLURM_CPUS_ON_NODE",
    "SLURM_GPUS_ON_NODE",
    "PBS_JOBID",
    "LSB_JOBID",
    // Threads
    "OMP_NUM_THREADS",
    "OMP_PLACES",
    "OMP_PROC_BIND",
    "OMP_WAIT_POLICY",
});

std::optional<std::string> cpu_model() {
  const std::string text = read_file("/proc/cpuinfo").value_or("");
  std::string implementer;
  for (const std::string_view line : split(text, '\n')) {
    const std::string_view value = trim(line.substr(line.find(':') + 1));
    if (line.starts_with("model name")) return std::string(value);
    // Arm has numbers in place of a name.
    if (line.starts_with("CPU implementer")) implementer = value;
    if (line.starts_with("CPU part")) return formatted("implementer {} part {}", implementer, value);
  }
  return std::nullopt;
}

}  // namespace

std::span<const std::string_view> allowed_variables() {
  return allowed;
}

std::string pack_allowed_variables(const Environment& environment) {
  std::string packed;
  for (const std::string_view name : allowed) {
    if (const auto found = environment.find(name); found != environment.end())
      packed += found->first + '=' + found->second + '\0';
  }
  return packed;
}

Environment unpack_variables(std::string_view packed) {
  Environment found;
  for (const std::string_view entry : split(packed, '\0')) {
    if (entry.empty()) break;
    const auto equals = entry.find('=');
    if (equals != std::string_view::npos) found.emplace(entry.substr(0, equals), entry.substr(equals + 1));
  }
  return found;
}

Provenance describe_recording(const RecordOptions& options, const std::string& step,
                              const Environment& environment) {
  utsname system{};
  ::uname(&system);
  Provenance provenance{.node = system.nodename, .step = step, .command = options.command};
  for (const std::string_view name : allowed) {
    if (const auto found = environment.find(name); found != environment.end()) {
      provenance.environment.insert(*found);
    }
  }
  Properties& properties = provenance.properties;
  properties["wattline_version"] = version();
  properties["kernel"] = system.release;
  properties["architecture"] = system.machine;
  properties["cpus"] = formatted("{}", ::sysconf(_SC_NPROCESSORS_ONLN));
  if (const auto model = cpu_model()) properties["cpu_model"] = *model;
  if (options.sysroot != "/") properties["sysroot"] = options.sysroot.string();
  std::error_code error;
  const auto folder = std::filesystem::current_path(error);
  if (!error) properties["working_folder"] = folder.string();
  return provenance;
}

Provenance describe_recording(const RecordOptions& options, const RunTarget& target,
                              const Environment& environment) {
  Provenance provenance = describe_recording(options, target.step, environment);
  Properties& properties = provenance.properties;
  if (target.launch) {
    properties.merge(describe_launch(environment));
    properties["launched"] = "yes";
  }
  if (target.job) properties["job"] = *target.job;
  if (target.is_carried) properties["started_by"] = options.started_by;
  return provenance;
}

}  // namespace wattline
