#pragma once

#include <filesystem>
#include <vector>

#include "analysis/memory/memory_report.hpp"

namespace wattline {

/// The memory of one run folder or node file: one job for each launch of MPI ranks. Throws `Error`.
RunMemory memory_of_run(const std::filesystem::path& run);

/// The same for some of a run's node files.
RunMemory memory_of_files(const std::string& run, const std::vector<std::filesystem::path>& files);

struct MemoryRequest {
  std::vector<std::filesystem::path> runs;
};

/// Throws `Error`.
MemoryReport make_memory_report(const MemoryRequest& request);

}  // namespace wattline
