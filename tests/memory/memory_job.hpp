#pragma once

#include "mpi/mpi_job.hpp"

namespace wattline::test {

inline constexpr std::int64_t mib = 1 << 20;

/// Records jobs with `--memory`.
class MemoryJob : public MpiJob {
 protected:
  void SetUp() override {
    if (guest("holder").empty()) GTEST_SKIP() << "mpicc." << GetParam() << " was not found";
    create_directories(scratch / "root");
  }

  /// Replaces the run of that name in the scratch folder.
  Outcome record_memory(int ranks, const Words& program, const Environment& variables = {},
                        const std::string& run_name = "run") const {
    const Words record{wattline_command(), "record",    "--memory",       "--force", "-o",
                       scratch / run_name, "--sysroot", scratch / "root", "--"};
    return run(record + mpirun(ranks) + program, variables);
  }
};

}  // namespace wattline::test
