// What the MPI probe costs a call, a process without MPI, and GROMACS. An argument sets the number of GROMACS
// pairs.
#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <numeric>

#include "base/files.hpp"
#include "base/formatted.hpp"
#include "base/text.hpp"
#include "mpi/local_mpi.hpp"
#include "support/comparison.hpp"

namespace wattline::benchmarks {
namespace {

namespace fs = std::filesystem;

constexpr int steps = 300;  // Of 2 fs each.

/// Runs a shell script in the folder, with its stderr in a file there.
std::string output_of(const fs::path& folder, const std::string& script) {
  run_program({"sh", "-c", formatted("cd {} && exec 2>errors && {}", shell_quoted(folder.string()), script)},
              folder / "output");
  return read_file(folder / "output").value();
}

std::string record_words() {
  return shell_quoted(WATTLINE_COMMAND) + " record --force -o run -- ";
}

/// Gives the nanoseconds that are added to a call which is written by itself.
double time_calls(Scorecard& card, const fs::path& folder) {
  const std::string output =
      output_of(folder, "mpirun.openmpi -n 1 " + record_words() + shell_quoted(WATTLINE_CALL_COST));
  const auto added = split(output, ' ');
  card.at_most("added to an MPI_Iprobe in a flood", parse_double(added.at(0)).value(), 100, "ns");
  card.at_most("added to an MPI_Iprobe that is written by itself", parse_double(added.at(1)).value(), 100,
               "ns");
  card.at_most("added to an MPI_Sendrecv, with 12 arguments", parse_double(added.at(2)).value(), 100, "ns");
  return parse_double(added[1]).value();
}

void time_process_start(Scorecard& card) {
  const auto start_with = [](const char* variable) {
    return [=] { run_program({"env", variable, "true"}); };
  };
  const auto seconds =
      median_seconds({start_with("LD_PRELOAD="), start_with("LD_PRELOAD=" WATTLINE_MPI_PROBE)}, 501);
  card.figure("added to the start of a process without MPI", (seconds[1] - seconds[0]) * 1e6, "us");
}

/// By GROMACS's own clock, which leaves out its start.
double gromacs_ns_per_day(const fs::path& folder, bool recorded) {
  output_of(folder, "rm -f md.log && mpirun.openmpi -n 2 " + (recorded ? record_words() : "") +
                        "gmx_mpi mdrun -s water.tpr -pin on -dlb no -notunepme -noconfout -nobackup");
  const std::string log = read_file(folder / "md.log").value();
  const std::string_view label = "Performance:";
  return parse_double(split(trim(std::string_view(log).substr(log.rfind(label) + label.size())), ' ').at(0))
      .value();
}

/// The share of the ranks' time that the last recording's calls have cost, at `call_ns` each.
double wrappers_share(const fs::path& folder, double call_ns, double ns_per_day) {
  const auto report =
      nlohmann::json::parse(output_of(folder, shell_quoted(WATTLINE_COMMAND) + " report run --json"));
  double calls = 0;
  for (const auto& row : report["regions"]) calls += row["calls"].get<double>();
  const double seconds = steps * 2e-6 / ns_per_day * 86400;
  return calls / 2 * call_ns * 1e-9 / seconds;
}

void time_gromacs(Scorecard& card, const fs::path& folder, int pairs, double call_ns) {
  output_of(folder, test::water_box_script(2, steps));
  const double first_speed = gromacs_ns_per_day(folder, true);
  card.figure("GROMACS's time in the wrappers, from its count of calls",
              100 * wrappers_share(folder, call_ns, first_speed), "%");
  std::vector<double> slowdowns;
  for (int pair = 0; pair < pairs; ++pair) {
    // The order alternates, so that drift favours neither.
    const bool recorded_first = pair % 2 == 1;
    const double first = gromacs_ns_per_day(folder, recorded_first);
    const double second = gromacs_ns_per_day(folder, !recorded_first);
    slowdowns.push_back(100 * std::log(recorded_first ? second / first : first / second));
  }
  const double mean = std::reduce(slowdowns.begin(), slowdowns.end()) / pairs;
  double squares = 0;
  for (const double slowdown : slowdowns) squares += (slowdown - mean) * (slowdown - mean);
  // Student's t at 95%, to within 1% from ten pairs on.
  const double margin = (1.96 + 2.6 / (pairs - 1)) * std::sqrt(squares / (pairs - 1) / pairs);
  card.figure(formatted("GROMACS's slowdown, mean of {} pairs", pairs), mean, "%");
  card.figure("its 95% interval, from", mean - margin, "%");
  if (mean - margin < 1 && mean + margin > 1) {
    card.figure("to (these runs cannot decide the target of 1%)", mean + margin, "%");
  } else {
    card.at_most("to", mean + margin, 1, "%");
  }
}

int compare(const fs::path& folder, int pairs) {
  for (const auto& [name, value] : test::local_mpi_environment()) ::setenv(name.c_str(), value.c_str(), 1);
  Scorecard card("MPI");
  const double call_ns = time_calls(card, folder);
  time_process_start(card);
  if (output_of(folder, "command -v gmx_mpi || true").empty()) {
    write_all(STDOUT_FILENO, "  GROMACS is skipped: gmx_mpi is not installed\n");
  } else if (pairs > 1) {
    time_gromacs(card, folder, pairs, call_ns);
  }
  return card.exit_status();
}

}  // namespace
}  // namespace wattline::benchmarks

int main(int argc, char** argv) {
  using namespace wattline::benchmarks;
  const auto pairs = static_cast<int>(argc > 1 ? wattline::parse_integer(argv[1]).value_or(0) : 40);
  return run_in_scratch_folder([=](const std::filesystem::path& folder) { return compare(folder, pairs); });
}
