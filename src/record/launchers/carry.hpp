// A recording reaches other nodes by having the launcher start `wattline record` before each rank's program.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "model/warning.hpp"
#include "record/launchers/launch_line.hpp"
#include "record/options.hpp"
#include "record/run_target.hpp"

namespace wattline {

/// The flags of `record` that mark a rank to which a recording was carried.
inline constexpr const char* launch_flag = "--launch";
inline constexpr const char* started_by_flag = "--started-by";

/// `wattline record` with the flags by which a rank adds to this run, and without its `--`.
Words rank_command(const RecordOptions& options, const RunTarget& target);

struct CarriedLaunch {
  std::optional<Words> line;    ///< Unset where the launcher is to run as it was written.
  std::optional<Warning> loss;  ///< Set if other nodes may then go unrecorded.
};

/// False for an mpirun that stays on this node, outside any scheduler. The node's own recorder then sees all
/// of it, spawned processes included, and it runs as it was written.
bool is_step_of_its_own(const Words& line, const Environment& environment);

CarriedLaunch carry_recording(const Words& line, const Words& rank_command, const Environment& environment);

/// Says that a launcher's other nodes are not recorded.
Warning unrecorded_launch(const std::string& launcher, const std::string& cause);

/// As execvp finds it, on the folders of `path`.
std::optional<std::filesystem::path> find_program(const std::string& name, const std::string& path);

/// Launchers also look for a bare name in the working folder.
std::string as_a_launcher_finds(const std::string& name, const Environment& environment);

/// Removes the probes that an outer `record` set up. Their paths and rings may not exist on other nodes.
void forget_outer_probes();

/// Returns only on failure, with the exit status for it.
int replace_process(const std::string& program, const Words& arguments);

}  // namespace wattline
