#include "record/launchers/launch_line.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "base/formatted.hpp"
#include "base/text.hpp"
#include "record/launch.hpp"

namespace wattline {
namespace {

constexpr auto names =
    std::to_array<std::string_view>({"srun", "mpirun", "mpiexec", "mpirun.openmpi", "mpiexec.openmpi",
                                     "mpirun.mpich", "mpiexec.mpich", "mpiexec.hydra", "orterun", "prterun"});

/// Names without their dashes, each between spaces.
struct Options {
  std::string_view without_value;
  std::string_view with_value;
  std::string_view with_two_values;
  std::string_view obstacles;  ///< The programs are named in a file, or are sent or looked for elsewhere.
};

// An optional value must be joined to its option, so those count as having none.
constexpr Options srun_options{
    " E H I K O Q V X Z h k l s u v compress contiguous disable-status exact exclusive help hold immediate"
    " kill-on-bad-exit label nice no-allocate no-kill overcommit overlap oversubscribe preserve-env propagate"
    " pty quiet quit-on-interrupt reboot resv-ports send-libs spread-job test-only unbuffered usage"
    " use-min-nodes verbose version ",
    " A B C D F G J L M N S T W b c d e i m n o p q r t w x account acctg-freq bb bbf bcast-exclude begin"
    " chdir cluster-constraint clusters comment constraint core-spec cores-per-socket cpu-bind"
    " cpu-freq cpu_bind cpus-per-gpu cpus-per-task deadline delay-boot dependency distribution epilog error"
    " exclude export extra-node-info gpu-bind gpu-freq gpus gpus-per-node gpus-per-socket gpus-per-task gres"
    " gres-flags het-group hint input job-name jobid licenses mail-type mail-user mcs-label mem mem-bind"
    " mem-per-cpu mem-per-gpu mincpus mpi network nodefile nodelist nodes ntasks ntasks-per-core"
    " ntasks-per-gpu ntasks-per-node ntasks-per-socket open-mode output partition power prefer priority"
    " profile prolog qos relative reservation signal slurmd-debug sockets-per-node switches task-epilog"
    " task-prolog thread-spec threads threads-per-core time time-min tmp wait wckey ",
    "", " bcast container-image container-name multi-prog "};

// Open MPI's and Hydra's together. Those on which launchers disagree, such as -d, are left to be guessed.
constexpr Options mpirun_options{
    " V h l q v allow-run-as-root bind-to-core bind-to-socket bycore bynode byslot disable-auto-cleanup"
    " disable-x display-allocation display-map enable-x envall envnone genvall genvnone help info"
    " merge-stderr-to-stdout nolocal nooversubscribe noprefix oversubscribe pernode prepend-rank"
    " print-all-exitcodes quiet report-bindings tag-output timestamp-output use-hwthread-cpus verbose"
    " version xml ",
    " H N c f n x am bind-to bootstrap bootstrap-exec cpu-list cpu-set cpus-per-proc cpus-per-rank debugger"
    " default-hostfile demux envlist errfile-pattern genvlist gpus-per-proc host hostfile hosts iface"
    " launch-agent launcher launcher-exec localhost machinefile map-by membind nameserver np npernode"
    " npersocket outfile-pattern output output-filename perhost ppn ppr prefix preload-files prepend-pattern"
    " rank-by rankfile report-pid report-uri rf rmk stdin timeout topolib tune usize wd wdir xml-file xterm ",
    " env genv gmca gpmixmca mca omca pmixmca prtemca ", " app configfile path preload-binary s "};

bool is_in(std::string_view list, std::string_view name) {
  return contains(list, formatted(" {} ", name));
}

std::string_view file_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

struct Option {
  std::optional<std::size_t> values;  ///< How many words follow it. Unset where that is not known.
  bool is_obstacle = false;
};

/// As getopt_long reads it: letters may be bundled, and a long name may be cut short.
Option srun_option(std::string_view word) {
  const Options& known = srun_options;
  if (!word.starts_with("--")) {
    for (std::size_t at = 1; at < word.size(); ++at) {
      const std::string_view letter = word.substr(at, 1);
      if (is_in(known.with_value, letter)) return {at + 1 == word.size() ? 1U : 0U};
      if (is_in(" I K k ", letter)) break;
      if (!is_in(known.without_value, letter)) return {};
    }
    return {0};
  }
  const std::string_view name = word.substr(2, word.find('=') - 2);
  const auto begins = [&](std::string_view list) { return contains(list, formatted(" {}", name)); };
  if (begins(known.obstacles)) return {.is_obstacle = true};
  if (contains(word, "=") || is_in(known.without_value, name)) return {0};
  if (is_in(known.with_value, name)) return {1};
  if (begins(known.without_value) == begins(known.with_value)) return {};
  return {begins(known.with_value) ? 1U : 0U};
}

Option mpirun_option(std::string_view word, std::string_view next) {
  const Options& known = mpirun_options;
  word.remove_prefix(word.starts_with("--") ? 2 : 1);
  const std::string_view name = word.substr(0, word.find('='));
  if (is_in(known.obstacles, name)) return {.is_obstacle = true};
  if (name != word || is_in(known.without_value, name)) return {0};
  if (is_in(known.with_value, name)) return {1};
  if (!is_in(known.with_two_values, name)) return {};
  return {name.ends_with("env") && contains(next, "=") ? 1U : 2U};
}

}  // namespace

std::span<const std::string_view> launcher_names() {
  return names;
}

bool is_launcher(std::string_view command) {
  return std::ranges::count(names, file_name(command)) > 0;
}

bool is_srun(std::string_view command) {
  return file_name(command) == "srun";
}

LaunchLine read_launch_line(const Words& line, const std::function<bool(const std::string&)>& is_program) {
  LaunchLine parts;
  std::string guessed;  // An option whose value may really have been the program.
  const auto obstacle = [](std::string why) { return LaunchLine{.obstacle = std::move(why)}; };
  const auto in_doubt = [&] {
    return obstacle(formatted("its option {} is not known, and no program was found after it", guessed));
  };
  for (std::size_t at = 1; at < line.size();) {
    const std::string& word = line[at];
    const std::string next = at + 1 < line.size() ? line[at + 1] : "";
    if (word == ":") {
      ++at;
    } else if (word == "--" || !word.starts_with('-')) {
      if (word == "--" && ++at == line.size()) break;
      if (!guessed.empty() && !is_program(line[at])) return in_doubt();
      guessed.clear();
      parts.programs.push_back(at);
      while (at < line.size() && line[at] != ":") ++at;
    } else {
      const Option option = is_srun(line.front()) ? srun_option(word) : mpirun_option(word, next);
      if (option.is_obstacle) return obstacle(formatted("it finds its programs through {}", word));
      const bool guesses_value =
          !option.values && !next.empty() && !next.starts_with('-') && !is_program(next);
      if (guesses_value) guessed = word;
      at += 1 + option.values.value_or(guesses_value ? 1 : 0);
    }
  }
  return guessed.empty() ? parts : in_doubt();
}

bool may_leave_this_node(const Words& line, const Environment& environment) {
  const auto names_hosts = [](std::string_view word) {
    if (word.ends_with("_hostfile")) return true;
    if (!word.starts_with('-')) return false;
    word.remove_prefix(word.starts_with("--") ? 2 : 1);
    return is_in(" H f app configfile default-hostfile host hostfile hosts machinefile rankfile rf ",
                 word.substr(0, word.find('=')));
  };
  const auto is_set = [&](const char* name) { return environment.contains(name); };
  const auto is_host_file = [](const auto& variable) {
    const std::string name = to_lower(variable.first);
    return name.ends_with("hostfile") || name.ends_with("host_file");
  };
  const bool is_on_its_only_node =
      is_set("SLURMD_NODENAME") && value_of(environment, "SLURM_JOB_NUM_NODES") == "1";
  if (is_on_its_only_node) return false;
  return is_srun(line.front()) || job_id(environment) || std::ranges::any_of(environment, is_host_file) ||
         std::ranges::any_of(line, names_hosts);
}

Words with_prefix(const Words& line, const LaunchLine& parts, const Words& prefix) {
  Words longer;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (std::ranges::count(parts.programs, at) > 0) longer.insert(longer.end(), prefix.begin(), prefix.end());
    longer.push_back(line[at]);
  }
  return longer;
}

}  // namespace wattline
