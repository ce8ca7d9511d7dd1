// What the MPI probe costs a call, a process without MPI, and GROMACS. An argument sets the number of GROMACS
// pairs.
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <nlohmann/json.hpp>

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

void time_calls(Scorecard& card, const fs::path& folder) {
  const std::string output =
      output_of(folder, "mpirun.openmpi -n 1 " + record_words() + shell_quoted(WATTLINE_CALL_COST));
  const auto added = split(output, ' ');
  card.at_most("added to an MPI_Iprobe in a flood", parse_double(added.at(0)).value(), 100, "ns");
  card.at_most("added to an MPI_Iprobe that is written by itself", parse_double(added.at(1)).value(), 100,
               "ns");
  card.at_most("added to an MPI_Sendrecv, with 12 arguments", parse_double(added.at(2)).value(), 100, "ns");
  card.figure("added to the first call after a millisecond without any", parse_double(added.at(3)).value(),
              "ns");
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

/// Of each rank, in a recorded run.
double gromacs_calls_a_second(const fs::path& folder) {
  const double seconds = steps * 2e-6 / gromacs_ns_per_day(folder, true) * 86400;
  const auto report =
      nlohmann::json::parse(output_of(folder, shell_quoted(WATTLINE_COMMAND) + " report run --json"));
  double calls = 0;
  for (const auto& row : report["regions"]) calls += row["calls"].get<double>();
  return calls / 2 / seconds;
}

void time_gromacs(Scorecard& card, const fs::path& folder, int pairs) {
  output_of(folder, test::water_box_script(2, steps));
  card.figure("GROMACS's MPI calls, of each rank", gromacs_calls_a_second(folder), "a second");
  std::vector<double> slowdowns;
  for (int pair = 0; pair < pairs; ++pair) {
    // The order alternates, so that drift favours neither.
    const bool recorded_first = pair % 2 == 1;
    const double first = gromacs_ns_per_day(folder, recorded_first);
    const double second = gromacs_ns_per_day(folder, !recorded_first);
    slowdowns.push_back(100 * ((recorded_first ? second / first : first / second) - 1));
  }
  // Another process can slow one run severalfold, so this is the median, with its interval from the sign
  // test.
  std::ranges::sort(slowdowns);
  const auto outside = static_cast<std::size_t>(std::max(0.0, pairs / 2.0 - 0.98 * std::sqrt(pairs) - 0.5));
  const double low = slowdowns[outside];
  const double high = slowdowns[slowdowns.size() - 1 - outside];
  card.figure(formatted("GROMACS's slowdown, median of {} pairs", pairs), median(slowdowns), "%");
  card.figure("its 95% interval, from", low, "%");
  if (low > 1 || (high <= 1 && high - low <= 2)) {
    card.at_most("to", high, 1, "%");
  } else {
    card.figure("to (too wide to decide the target of 1%)", high, "%");
  }
}

int compare(const fs::path& folder, int pairs) {
  for (const auto& [name, value] : test::local_mpi_environment()) ::setenv(name.c_str(), value.c_str(), 1);
  Scorecard card("MPI");
  time_calls(card, folder);
  time_process_start(card);
  if (output_of(folder, "command -v gmx_mpi || true").empty()) {
    write_all(STDOUT_FILENO, "  GROMACS is skipped: gmx_mpi is not installed\n");
  } else if (pairs >= 6) {
    time_gromacs(card, folder, pairs);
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
