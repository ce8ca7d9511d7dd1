#pragma once

#include <filesystem>
#include <vector>

#include "analysis/memory/memory_report.hpp"
#include "record/launcher.hpp"

namespace wattline {

/// The memory of one run folder or node file: one job for each launch of MPI ranks. Throws `Error`.
RunMemory memory_of_run(const std::filesystem::path& run);

/// The same for the files that a `record` has just written.
RunMemory memory_recorded(const RecordOutcome& outcome);

struct MemoryRequest {
  std::vector<std::filesystem::path> runs;
  ForecastQuestion question;
  std::optional<std::string> step;  ///< All by default.
};

/// Throws `Error`.
MemoryReport make_memory_report(const MemoryRequest& request);

}  // namespace wattline
