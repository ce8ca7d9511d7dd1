// Times `wattline report` on the summaries of a simulated job, beside merely reading their files.

#include <array>
#include <random>

#include "app/summary_cache.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/formatted.hpp"
#include "store/run_folder.hpp"
#include "support/comparison.hpp"

namespace wattline::benchmarks {
namespace {

namespace fs = std::filesystem;

constexpr int ranks_per_node = 8;
constexpr int gpus_per_node = 4;
constexpr int region_rows = 50;
constexpr const char* step = "slurm-4711.0";
constexpr std::array waiting_calls{"MPI_Allgather", "MPI_Allreduce", "MPI_Alltoall", "MPI_Barrier",
                                   "MPI_Bcast",     "MPI_Recv",      "MPI_Reduce",   "MPI_Sendrecv",
                                   "MPI_Wait",      "MPI_Waitall"};

class SimulatedJob {
 public:
  explicit SimulatedJob(int nodes) : nodes_(nodes) {}

  Report node(int number) {
    constexpr Nanos new_year = 1'767'225'600 * second;
    const std::string name = formatted("nid{:05}", number);
    const Nanos start = new_year + from_seconds(about(1));
    Report report{.covered = {{start, start + 3600 * second}},
                  .energy_j = 0,
                  .origin = Origin::measured,
                  .unattributed_j = about(1e3)};
    NodeRow& row = report.nodes.emplace_back(NodeRow{provenance(name, number), {}, start, 0});
    add_meters(report, row);
    for (int region = 0; region < region_rows; ++region) add_region(region, report);
    for (int rank = 0; rank < ranks_per_node; ++rank) {
      RankRow& own =
          report.ranks.emplace_back(RankRow{number * ranks_per_node + rank, name, step, about(1e6)});
      own.mpi_time_s = about(1e3);
      own.mpi_energy_j = about(1e5);
      for (const char* call : waiting_calls) own.waits.push_back({call, about(100), about(1e4)});
    }
    return report;
  }

 private:
  /// No two figures are alike, so the files compress no better than real ones.
  double about(double value) { return value * std::uniform_real_distribution(0.9, 1.1)(random_); }

  Provenance provenance(const std::string& name, int number) const {
    return {name,
            step,
            {"gmx_mpi", "mdrun", "-s", "topol.tpr"},
            {{"SLURM_JOB_ID", "4711"},
             {"SLURM_STEP_ID", "0"},
             {"SLURMD_NODENAME", name},
             {"OMP_NUM_THREADS", "8"},
             {"SLURM_PROCID", formatted("{}", number * ranks_per_node)},
             {"CUDA_VISIBLE_DEVICES", "0,1,2,3"}},
            {{"launched", "yes"},
             {"job", "slurm-4711"},
             {"step_nodes", formatted("nid[00000-{:05}]", nodes_ - 1)},
             {"kernel", "5.14.0"},
             {"cpu_model", "simulated"},
             {"cpus", "64"},
             {"interval_s", "0.01"}}};
  }

  void add_meters(Report& report, NodeRow& row) {
    const auto add = [&](const std::string& id, MeterKind kind) {
      report.meters.push_back({.id = id,
                               .node = row.provenance.node,
                               .kind = kind,
                               .description = "a simulated meter",
                               .counted = true,
                               .channel = "simulated:energy",
                               .energy_j = about(1e6),
                               .covered_s = 3600,
                               .update_period_s = about(0.1),
                               .unattributed_j = about(100),
                               .integrated_j = about(1e6),
                               .idle_w = about(60)});
      *report.energy_j += *report.meters.back().energy_j;
    };
    for (int socket = 0; socket < 3; ++socket) {
      add(formatted("package{}", socket), MeterKind::package);
      add(formatted("dram{}", socket), MeterKind::dram);
    }
    for (int gpu = 0; gpu < gpus_per_node; ++gpu) {
      add(formatted("gpu{}", gpu), MeterKind::gpu);
      const std::string uuid = formatted("GPU-{:016x}{:016x}", random_(), random_());
      row.devices.push_back(
          {uuid, report.meters.back().id, "NVIDIA", "simulated", uuid, "0000:1a:00.0", gpu});
    }
  }

  void add_region(int number, Report& report) {
    const bool is_mpi = number < std::ssize(waiting_calls);
    RegionRow& region = report.regions.emplace_back(
        RegionRow{.name = is_mpi ? waiting_calls.at(number) : formatted("a_simulated_region_{}", number),
                  .kind = is_mpi ? ActivityKind::mpi : ActivityKind::region,
                  .calls = 1000,
                  .time_s = about(500),
                  .energy_j = about(2e5),
                  .exclusive_j = about(2e5),
                  .half_width_j = about(100)});
    for (const MeterRow& meter : report.meters) {
      region.by_meter[meter.id] = about(2e4);
      region.exclusive_by_meter[meter.id] = about(2e4);
    }
  }

  int nodes_;
  // NOLINTNEXTLINE(bugprone-random-generator-seed): every run of the benchmark must read the same figures.
  std::mt19937_64 random_{1};
};

/// The node files are empty, so a summary that was not used would make its node unreadable.
fs::path write_run(const fs::path& run, int nodes) {
  create_run_folder(run);
  SimulatedJob job(nodes);
  for (int number = 0; number < nodes; ++number) {
    const Report report = job.node(number);
    const fs::path file = node_file_path(run, step, report.nodes.front().provenance.node);
    create_node_file(file);
    SummaryCache(file).save(report);
  }
  return run;
}

int measure(const fs::path& scratch) {
  const fs::path small = write_run(scratch / "small", 1'000);
  const fs::path large = write_run(scratch / "large", 10'000);
  const auto read_files = [&] {
    for (const fs::path& file : list_node_files(large)) read_file(summary_path(file)).value();
  };
  Usage terminal;
  Usage json;
  const auto seconds = median_seconds(
      {read_files,
       [&] { terminal = run_program({WATTLINE_COMMAND, "report", large}, scratch / "report.txt"); },
       [&] { json = run_program({WATTLINE_COMMAND, "report", large, "--json"}); },
       [&] { run_program({WATTLINE_COMMAND, "report", small, "--json"}); }},
      3);
  const std::string text = read_file(scratch / "report.txt").value_or("");
  if (text.find("on 10000 nodes") == std::string::npos || text.find("incomplete") != std::string::npos)
    throw Error("the report lacks some of the nodes");

  Scorecard card(
      "report, on the summaries of 10,000 simulated nodes with 8 ranks, 10 meters and 50 regions each");
  card.figure("baseline: reading the files", seconds[0], "s");
  card.at_most("to the terminal", seconds[1], 10, "s");
  card.figure("that over the baseline", seconds[1] / seconds[0], "times");
  card.at_most("peak memory for that", terminal.peak_rss_bytes / 1e6, 1000, "MB");
  card.at_most("as JSON, with every rank and meter", seconds[2], 10, "s");
  card.at_most("peak memory for that", json.peak_rss_bytes / 1e6, 1000, "MB");
  card.figure("that time over 1,000 nodes'", seconds[2] / seconds[3], "times");
  return card.exit_status();
}

}  // namespace
}  // namespace wattline::benchmarks

int main() {
  return wattline::benchmarks::run_in_scratch_folder(wattline::benchmarks::measure);
}
