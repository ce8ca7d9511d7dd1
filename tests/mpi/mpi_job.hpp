#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "support/process.hpp"

namespace wattline::test {

using Words = std::vector<std::string>;
using Calls = std::map<std::string, std::int64_t>;

Words operator+(Words first, const Words& second);
/// Empty where it was not built.
std::string built_guest(const std::string& name);
/// The file that a program loads for a library whose name starts so; empty if there is none.
std::string library_of(const std::string& program, const std::string& start);

/// Records jobs in a scratch folder, under the MPI that the parameter names.
class MpiJob : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;

  static std::string guest(const std::string& name = "ranks") { return built_guest(GetParam() + "/" + name); }
  static Words mpirun(int ranks) { return {"mpirun." + GetParam(), "-n", std::to_string(ranks)}; }
  Words record() const;

  Outcome run(const Words& command, const Environment& variables = {}) const;
  /// Runs a command that records, expects the status, reads the report, and gives the command's stdout.
  std::string run_and_report(const Words& command, const Environment& variables = {}, int status = 0);

  /// Of the report's MPI rows.
  Calls calls() const;
  double seconds_in(const std::string& call) const;
  std::vector<int> ranks() const;
  /// The codes of the warnings that concern tracing.
  Words tracing_warnings() const;

  Scratch scratch;
  nlohmann::json report;
};

inline std::string mpi_name(const testing::TestParamInfo<std::string>& info) {
  return info.param;
}

}  // namespace wattline::test
