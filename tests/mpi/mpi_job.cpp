#include "mpi/mpi_job.hpp"

#include "base/text.hpp"
#include "mpi/local_mpi.hpp"

namespace wattline::test {

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string built_guest(const std::string& name) {
  const auto path = binary_dir() / "tests/mpi/guests" / name;
  return exists(path) ? path.string() : "";
}

std::string library_of(const std::string& program, const std::string& start) {
  const std::string listing = Process({"ldd", program}).wait().out;
  for (const auto line : split(listing, '\n')) {
    const auto words = split(trim(line), ' ');
    if (words.size() > 2 && words[0].starts_with(start)) return std::string(words[2]);
  }
  return "";
}

void MpiJob::SetUp() {
  if (guest().empty()) GTEST_SKIP() << "mpicc." << GetParam() << " was not found";
  create_directories(scratch / "root");
}

Words MpiJob::record() const {
  return {wattline_command(), "record", "-o", scratch / "run", "--sysroot", scratch / "root", "--"};
}

Outcome MpiJob::run(const Words& command, const Environment& variables) const {
  Environment environment = local_mpi_environment();
  // Launches that start together race to make the folder of their sessions.
  environment["OMPI_MCA_orte_tmpdir_base"] = scratch.path();
  for (const auto& [name, value] : variables) environment[name] = value;
  return Process(Words{"env"} + command, {environment, scratch.path()}).wait();
}

std::string MpiJob::run_and_report(const Words& command, const Environment& variables, int status) {
  remove_all(scratch / "run");
  const Outcome outcome = run(command, variables);
  EXPECT_EQ(outcome.status, status) << outcome.out << outcome.err;
  report = nlohmann::json::parse(run_wattline({"report", scratch / "run", "--json"}).out);
  EXPECT_EQ(report["dropped_events"], 0);
  return outcome.out;
}

Calls MpiJob::calls() const {
  Calls counts;
  for (const auto& row : report["regions"]) {
    if (row["kind"] == "mpi") counts[row["name"]] = row["calls"];
  }
  return counts;
}

double MpiJob::seconds_in(const std::string& call) const {
  for (const auto& row : report["regions"]) {
    if (row["name"] == call) return row["time_s"];
  }
  return 0;
}

std::vector<int> MpiJob::ranks() const {
  std::vector<int> numbers;
  for (const auto& row : report["ranks"]) numbers.push_back(row["rank"]);
  return numbers;
}

Words MpiJob::tracing_warnings() const {
  Words codes;
  for (const auto& warning : report["warnings"]) {
    const std::string code = warning["code"];
    if (code.starts_with("mpi-") || code.starts_with("unmatched") || code.ends_with("-ring"))
      codes.push_back(code);
  }
  return codes;
}

}  // namespace wattline::test
