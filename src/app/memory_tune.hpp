#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/memory/tune_search.hpp"
#include "base/error.hpp"

namespace wattline {

/// The flag of `record` that sets a variable for every rank that lacks it, on whatever node.
inline constexpr const char* rank_variable_flag = "--rank-variable";
/// The flag of `record` that leaves out its summary, which would add to the time and the output of a run.
inline constexpr const char* no_summary_flag = "--no-summary";

struct TuneOptions {
  std::vector<std::string> command;
  TunePlan plan;
  std::optional<Nanos> timeout;
  std::optional<std::filesystem::path> keep;  ///< A new folder for the runs and their output.
};

class Interrupted : public Error {
 public:
  explicit Interrupted(int signal) : Error("interrupted, and the job was ended"), exit_status(128 + signal) {}

  int exit_status;
};

/// One candidate a line. Throws `Error`.
std::vector<Candidate> read_candidates(const std::filesystem::path& file);

/// Reruns the command under `record --memory`. It takes over this process's signals. Throws `Error`.
TuneResult tune_memory(const TuneOptions& options, const std::function<void(std::string_view)>& notify);

}  // namespace wattline
