// Launchers, steps and ranks on one node. The cases that need several are in slurm/.

#include <unistd.h>

#include <csignal>
#include <list>

#include "jobs/job_fixture.hpp"
#include "record/launch.hpp"
#include "record/launchers/carry.hpp"
#include "record/process_state.hpp"
#include "sensors/gpu_metrics_tables.hpp"
#include "sensors/stand_ins/gpu_activity.hpp"
#include "sensors/topology/late_devices.hpp"
#include "store/node_reader.hpp"
#include "store/run_folder.hpp"

namespace wattline::test {
namespace {

using namespace testing;

/// The line with a * before each program, or what stands in the way.
std::string marked(std::string_view text) {
  const auto parts = split(text, ' ');
  const Words line(parts.begin(), parts.end());
  const LaunchLine read =
      read_launch_line(line, [](const std::string& word) { return word == "app" || word == "test"; });
  return read.obstacle.empty() ? join(with_prefix(line, read, {"*"}), " ") : read.obstacle;
}

TEST(LaunchLine, FindsEachProgramAmongOptionsWithValues) {
  for (const std::string expected : {
           "srun * app -n 2",
           "srun -N2 -p test -J app --mpi pmix --exclusive * remote",
           "srun -lN 2 -K1 -k --cpu-bind=cores --part test --unbuf * remote",
           "srun -n1 -- * app -x",
           "srun -n1 * app a : -n2 -c 4 * test b",
           "srun --from-a-plugin value --another * app",
           "srun --help",
           // NOLINTNEXTLINE(bugprone-suspicious-missing-comma): one text, too long for a line.
           "/opt/bin/mpirun -np 2 --mca btl test -x A=b --map-by ppr:2:node --oversubscribe * remote : -n 1 "
           "* app",
           "mpiexec.mpich -genv A test -env B=c -ppn 2 -l -f hosts * app -n",
           "mpiexec -d 8 * app",
           "mpirun -d * app",
       }) {
    std::string line = expected;
    for (std::size_t at = 0; (at = line.find("* ")) != std::string::npos;) line.erase(at, 2);
    EXPECT_EQ(marked(line), expected);
  }
}

TEST(LaunchLine, IsLeftAloneWhereAProgramCouldBeMistaken) {
  EXPECT_THAT(marked("srun --multi-prog ranks.conf"), HasSubstr("through --multi-prog"));
  EXPECT_THAT(marked("mpiexec -configfile ranks.conf"), HasSubstr("through -configfile"));
  EXPECT_THAT(marked("srun --new-flag remote input"), HasSubstr("--new-flag is not known"));
  EXPECT_THAT(marked("srun --new-flag remote"), HasSubstr("--new-flag is not known"));
  EXPECT_THAT(carry_recording({"srun", "--multi-prog", "x"}, {"wattline"}, {}).loss.value().message,
              HasSubstr("write 'srun ... wattline record"));
  EXPECT_FALSE(
      carry_recording({"srun", "-n2", "/opt/wattline", "record", "--", "app"}, {"wattline"}, {}).line);
}

TEST(Torchrun, OutranksTheLauncherAroundIt) {
  const Environment outer{{"SLURM_PROCID", "1"}, {"OMPI_COMM_WORLD_RANK", "2"}, {"RANK", "11"}};
  EXPECT_EQ(rank_in(outer), 2);
  for (const char* evidence : {"LOCAL_RANK", "WORLD_SIZE", "TORCHELASTIC_RUN_ID"}) {
    Environment worker = outer;
    worker[evidence] = "3";
    EXPECT_EQ(rank_in(worker), 11);
    EXPECT_EQ(launcher_rank_in(worker), 2);
  }
}

Environment task(int job, int step, int rank = 0, Environment more = {}) {
  more.merge(Environment{{"SLURM_JOB_ID", std::to_string(job)},
                         {"SLURM_STEP_ID", std::to_string(step)},
                         {"SLURM_PROCID", std::to_string(rank)}});
  return more;
}

class Steps : public JobTest {
 protected:
  int status_of(const Environment& environment, const Words& flags = {}) const {
    return Process(record_line(flags) + Words{"true"}, {environment}).wait().status;
  }
  Words steps() const { return column(balanced_report(run)["steps"], "step"); }
  void run_together(const std::vector<Environment>& ranks) const {
    std::list<Process> processes;
    for (const Environment& rank : ranks)
      processes.emplace_back(record_line() + meeting(static_cast<int>(ranks.size())), ProcessOptions{rank});
    for (Process& process : processes) {
      const Outcome outcome = process.wait();
      EXPECT_EQ(outcome.status, 0) << outcome.err;
    }
  }
};

TEST_F(Steps, OfOneJobAddToItsRunAndThoseOfAnotherNeedForce) {
  const Environment alone{{"SLURM_STEP_NUM_TASKS", "1"}};
  EXPECT_EQ(status_of(task(7, 0, 0, alone)), 0);
  EXPECT_EQ(status_of(task(7, 1, 0, alone), {"--force"}), 0);
  EXPECT_EQ(status_of(task(7, 0, 0, {{"SLURM_RESTART_COUNT", "1"}})), 0);
  EXPECT_EQ(status_of(task(8, 0)), 125);
  EXPECT_EQ(status_of({}), 125);
  EXPECT_EQ(status_of({{"SLURM_JOB_ID", "7"}}), 125) << "a command at salloc's prompt";
  EXPECT_THAT(steps(), ElementsAre("slurm-7.0", "slurm-7.1", "slurm-7.0-r1"));
  EXPECT_EQ(status_of(task(8, 0), {"--force"}), 0);
  EXPECT_THAT(steps(), ElementsAre("slurm-8.0"));
}

TEST_F(Steps, OfArrayTasksShareANodesMeterWithOrWithoutSrun) {
  const auto array_task = [](const char* job) {
    return Environment{{"SLURM_JOB_ID", job}, {"SLURM_ARRAY_JOB_ID", "7"}};
  };
  run_together({array_task("8"), array_task("9"), task(7, 0, 0, array_task("7"))});
  EXPECT_EQ(status_of(array_task("10"), {"--force"}), 0);
  const Json report = balanced_report(run);
  EXPECT_THAT(report["steps"], SizeIs(4));
  EXPECT_THAT(counted_in(report), SizeIs(1));
  expect_100_watts(report);
}

TEST_F(Steps, RanksThatOnlyHaveTheirNumberAndOneParentShareARun) {
  run_together({{{"OMPI_COMM_WORLD_RANK", "0"}}, {{"OMPI_COMM_WORLD_RANK", "1"}}});
  EXPECT_THAT(column<int>(balanced_report(run)["ranks"], "rank"), ElementsAre(0, 1));
}

TEST_F(Steps, TorchrunsWorkersAreTheRanks) {
  const std::string torchrun =
      script("torchrun", R"(for n in 0 1; do RANK=$((n + 4)) LOCAL_RANK=$n "$@" & done; wait)");
  succeeds(record_line() + Words{torchrun} + meeting(2), {task(7, 0, 2)});
  EXPECT_THAT(column<int>(balanced_report(run)["ranks"], "rank"), ElementsAre(4, 5));
}

TEST_F(Steps, TheModelHasTheCpuTimeOfAllRanksAndOneBase) {
  std::filesystem::remove_all(root / "sys/class");
  // Each rank prints its CPU time.
  const Words busy{"bash", "-c", R"("$@"; for ((i = 0; i < 60000; ++i)); do :; done; times)", "bash"};
  std::list<Process> ranks;
  for (int rank = 0; rank < 3; ++rank)
    ranks.emplace_back(record_line() + busy + meeting(3), ProcessOptions{task(7, 0, rank)});
  double cpu_s = 0;
  for (Process& rank : ranks) {
    std::string times = rank.wait().out;
    std::ranges::replace(times, '\n', ' ');
    for (const std::string_view time : split(trim(times), ' '))
      cpu_s += to_seconds(parse_duration(time).value());
  }
  const Json report = balanced_report(run);
  EXPECT_EQ(report["origin"], "modelled");
  EXPECT_NEAR(report["energy_j"].get<double>() - 2 * report["duration_s"].get<double>(), 10 * cpu_s,
              2.5 * cpu_s);
}

TEST_F(Steps, OnPartOfANodeTheSocketsOfAllRanksCountAndNoOthers) {
  const std::vector<int> cpus = cpus_of(0);
  if (cpus.size() < 2) GTEST_SKIP() << "this needs two CPUs";
  std::filesystem::remove_all(root / "sys/class");
  root.write("sys/devices/system/cpu/online", "0-63\n");
  for (int socket = 0; socket < 3; ++socket)
    add_rapl_zone(formatted("intel-rapl:{}", socket), formatted("package-{}", socket));
  std::list<Process> ranks;
  for (int rank = 0; rank < 2; ++rank) {
    root.write(formatted("sys/devices/system/cpu/cpu{}/topology/physical_package_id", cpus[rank]),
               rank == 0 ? "0" : "2");
  }
  for (int rank = 0; rank < 2; ++rank) {
    ranks.emplace_back(Words{"taskset", "-c", std::to_string(cpus[rank])} + record_line() + meeting(2),
                       ProcessOptions{task(7, 0, rank, {{"SLURM_CPUS_ON_NODE", "2"}})});
  }
  for (Process& rank : ranks) rank.wait();
  const Recording recording = read_node_file(list_node_files(run).at(0));
  EXPECT_EQ(recording.inventory.find_meter("package0")->exclusion, "");
  EXPECT_THAT(recording.inventory.find_meter("package1")->exclusion, HasSubstr("no CPU on this socket"));
  EXPECT_EQ(recording.inventory.find_meter("package2")->exclusion, "");
  EXPECT_THAT(message_of(balanced_report(run), "shared-node"),
              HasSubstr("2 of the node's 64 CPUs, so package0, package2"));
}

class Gpus : public Steps {
 protected:
  void SetUp() override {
    if (!exists(stand_in_folder() / "libnvidia-ml.so.1"))
      GTEST_SKIP() << "the stand-in for NVML needs nvml.h";
    std::filesystem::remove_all(root / "sys/class");
  }
  /// A rank whose control group lets it open these cards only.
  Environment rank_with(int rank, const std::string& gpus, int step = 0) const {
    const auto file = root.write(formatted("gpus-{}-{}.json", step, rank), gpus);
    return task(
        7, step, rank,
        with_stand_ins({{stand_in::settings_variable, file}, {"CUDA_VISIBLE_DEVICES", "0"}}).environment);
  }
  static std::string card(int number, const std::string& more = "") {
    return formatted(
        R"([{{"uuid": "GPU-{0}{0}{0}{0}", "pci_bus": {0}, "watts": {0}00, "memory_watts": 9, "refresh_ms": 1{1}}}])",
        number, more);
  }
  /// The watts of each counted meter, by the UUID of its card.
  static std::map<std::string, long> watts_by_card(const Json& report) {
    std::map<std::string, long> watts;
    for (const Json& step : report["nodes"]) {
      for (const Json& device : step["devices"]) {
        if (device["meter"].is_null()) continue;
        const double mean_w = meter_in(report, device["meter"])["mean_power_w"];
        watts[device["uuid"]] = 100 * std::lround(mean_w / 100);
      }
    }
    return watts;
  }
};

TEST_F(Gpus, FourRanksThatEachSeeAnotherGpu0GiveFourMeters) {
  std::vector<Environment> ranks;
  for (int rank = 0; rank < 4; ++rank) {
    ranks.push_back(rank_with(rank, card(rank + 1)));
    ranks.back()["SLURM_GPUS_ON_NODE"] = "4";
  }
  run_together(ranks);
  const Json report = balanced_report(run);
  EXPECT_THAT(counted_in(report),
              UnorderedElementsAre(EndsWith("gpu0"), EndsWith("gpu1"), EndsWith("gpu2"), EndsWith("gpu3")));
  EXPECT_THAT(watts_by_card(report), ElementsAre(Pair("GPU-1111", 100), Pair("GPU-2222", 200),
                                                 Pair("GPU-3333", 300), Pair("GPU-4444", 400)));
  EXPECT_EQ(report["complete"], true);
  EXPECT_THAT(codes_in(report), Not(Contains("gpus-out-of-reach")));
  for (const Lane& lane : read_node_file(list_node_files(run).at(0)).timeline.lanes) {
    EXPECT_THAT(lane.visible_devices,
                Optional(ElementsAre(formatted("GPU-{0}{0}{0}{0}", lane.rank.value() + 1))));
  }
}

TEST_F(Gpus, ACardIsSampledOnceAndAfterItsRankHasEnded) {
  const std::string gate = root / "gate";
  Process first(record_line() + Words{binary_dir() / "tests/bin/region_guest", "wait", gate},
                {rank_with(0, card(1))});
  ASSERT_TRUE(eventually([&] { return !first.output_so_far().empty(); }));
  for (int rank = 1; rank <= 2; ++rank) succeeds(record_line() + Words{"true"}, {rank_with(rank, card(2))});
  const Nanos others_ended = monotonic_now();
  root.write("gate", "");
  first.wait();
  const Recording recording = read_node_file(list_node_files(run).at(0));
  EXPECT_THAT(recording.inventory.devices, SizeIs(2));
  Words counters;
  for (const Channel& channel : recording.inventory.channels) {
    if (channel.quantity != Quantity::energy) continue;
    counters.push_back(channel.meter);
    EXPECT_GT(channel.readings.back().time, others_ended);
  }
  EXPECT_THAT(counters, ElementsAre("gpu0", "gpu1"));
}

TEST_F(Gpus, OneThatNobodyCanReadMakesTheTotalIncomplete) {
  for (const char* fault : {R"({"handle": 4})", R"({"energy": 3, "power": 3, "fields": 3})"}) {
    std::filesystem::remove_all(run);
    std::filesystem::remove_all(root / "meeting");
    run_together({rank_with(0, card(1)), rank_with(1, card(2, formatted(R"(, "status": {})", fault)))});
    const Json report = balanced_report(run);
    EXPECT_EQ(report["complete"], false) << fault;
    EXPECT_THAT(codes_in(report), Contains("device-unread")) << fault;
  }
}

TEST_F(Gpus, ConcurrentStepsKeepTheirOwnGpu0AndShareOneThatBothSee) {
  run_together({rank_with(0, card(1), 0), rank_with(0, card(3), 1), rank_with(0, card(3), 2)});
  const Json report = balanced_report(run);
  EXPECT_THAT(counted_in(report), SizeIs(2));
  EXPECT_THAT(watts_by_card(report), ElementsAre(Pair("GPU-1111", 100), Pair("GPU-3333", 300)));
  EXPECT_LE(meter_in(report, "gpu1")["covered_s"], report["duration_s"].get<double>() + 1e-5);
}

TEST_F(Gpus, ALateCardOpensItsModule) {
  for (const bool has_hwmon : {false, true}) {
    for (int socket = 0; has_hwmon && socket < 2; ++socket) {
      add_grace_socket(socket, true);
      root.write(formatted("sys/bus/pci/devices/0000:0{}:00.0/numa_node", socket + 1),
                 std::to_string(socket));
    }
    std::vector<Inventory> views;
    for (int number = 1; number <= 2; ++number) {
      set_nvidia_gpus(card(number, R"(, "name": "NVIDIA GH200", "module_watts": 500)"));
      discover();
      views.push_back(node.inventory);
    }
    admit_devices(views[1], views[0]);
    node.inventory = views[0];
    EXPECT_THAT(counted(), UnorderedElementsAre("module0", "module1"));
    EXPECT_THAT(tree(), IsSupersetOf({"gpu0 < module0", "gpu1 < module1", "gpu1/memory < gpu1"}));
    EXPECT_THAT(channels_of("module1"), Contains("nvml:energy"));
  }
}

TEST_F(Steps, ALateRankOpensAnAmdCardThatTheRecorderReadsAlready) {
  add_amd_card(0, "0000:01:00.0", "0x740f", gpu_metrics_table(3, {1000, 100}));
  add_amd_card(1, "0000:02:00.0", "0x740f", gpu_metrics_table(3, {1000, 100}));
  std::vector<Inventory> views;
  for (const int bus : {1, 2}) {
    root.write("sys/class/kfd/kfd/topology/nodes/1/properties",
               formatted("simd_count 4\nlocation_id {}\n", bus << 8));
    discover();
    views.push_back(node.inventory);
  }
  ASSERT_NE(views[0].find_meter("gpu1")->exclusion, "");
  const Admission admission = admit_devices(views[1], views[0]);
  node.inventory = views[0];
  EXPECT_THAT(counted(), UnorderedElementsAre("grace0", "gpu0", "gpu1"));
  EXPECT_THAT(admission.channels, Each(Eq(std::nullopt)));
  EXPECT_THAT(admission.devices, ElementsAre(Field(&Device::meter, "gpu1")));
}

TEST_F(Steps, ANodeWithoutTheCommandOrTheRunsFolderSaysSoAndRunsItsRank) {
  const Words line =
      carry_recording({"srun", "echo", "a b"}, {"/nowhere/wattline", "record"}, {}).line.value();
  const Outcome without_command = succeeds({line.begin() + 1, line.end()});
  EXPECT_EQ(without_command.out, "a b\n");
  EXPECT_THAT(without_command.err, HasSubstr("file system that all nodes share"));
  run = "/proc/nowhere/run";
  const Outcome without_folder = succeeds(record_line({"--launch=mpi-1"}) + Words{"echo", "ran"});
  EXPECT_EQ(without_folder.out, "ran\n");
  EXPECT_THAT(without_folder.err, HasSubstr("give -o a shared folder"));
}

class Mpirun : public JobTest, public WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    if (!is_installed(GetParam())) GTEST_SKIP() << GetParam() << " is not installed";
  }
};

TEST_P(Mpirun, EitherWayRoundTheNodeCountsOnce) {
  const Words launcher{GetParam(), "-n", "3"};
  for (const Words& start : {launcher + record_line(), record_line({"--force"}) + launcher}) {
    std::filesystem::remove_all(root / "meeting");
    succeeds(start + meeting(3), {as_root_too});
    const Json report = balanced_report(run);
    EXPECT_THAT(report["nodes"], SizeIs(1));
    EXPECT_THAT(column<int>(report["ranks"], "rank"), ElementsAre(0, 1, 2));
    expect_100_watts(report);
  }
  EXPECT_EQ(Process(record_line() + launcher + Words{"true"}, {as_root_too}).wait().status, 125);
  EXPECT_EQ(
      Process(record_line({"--force"}) + launcher + Words{"sh", "-c", "exit 3"}, {as_root_too}).wait().status,
      3);
}

TEST_P(Mpirun, AScriptsLaunchesAreStepsWithItsFlags) {
  // Launchers find a bare name in the working folder.
  script("app", R"(sleep 0.1; echo "$PATH" >seen)");
  const std::string steps =
      script("steps.sh", formatted("{0} -host localhost -n 1 app\n{0} -host localhost -n 1 app", GetParam()));
  succeeds(record_line({"--trace", "regions"}) + Words{steps}, {as_root_too, root.path()});
  const Json report = balanced_report(run);
  ASSERT_THAT(report["steps"], SizeIs(3));
  for (const Json& part : report["nodes"]) EXPECT_EQ(part["properties"]["trace"], "regions");
  EXPECT_NEAR(report["mean_power_w"], 100, 1e-3);
  EXPECT_NEAR(report["steps"][1]["energy_j"], 100 * report["steps"][1]["duration_s"].get<double>(), 1e-3);
  EXPECT_EQ(report["between_steps_s"], 0);
  EXPECT_THAT(read_file(root / "seen").value(), Not(HasSubstr("wattline-launchers")));
}

TEST_P(Mpirun, ThatStaysOnThisNodeRunsAsWrittenUnderOneRecorder) {
  const std::string steps = script("steps.sh", formatted("command -v {0}\n{0} -n 1 true", GetParam()));
  EXPECT_THAT(succeeds(record_line() + Words{steps}, {as_root_too}).out,
              Not(HasSubstr("wattline-launchers")));
  EXPECT_THAT(balanced_report(run)["steps"], SizeIs(1));
}

TEST_P(Mpirun, SeesARanksCrashAsItWouldWithoutTheRecording) {
  const Words crash{GetParam(), "-host", "localhost", "-n", "1", "sh", "-c", "ulimit -c 0; kill -ABRT $$"};
  EXPECT_EQ(Process(record_line() + crash, {as_root_too}).wait().status,
            Process(crash, {as_root_too}).wait().status);
}

TEST_P(Mpirun, AScriptsRegionAroundALaunchIsNotPassedOffAsMeasured) {
  const std::string steps =
      script("steps.sh", formatted("{} phases 1500 &\n{} -host localhost -n 1 sleep 2\nwait",
                                   (binary_dir() / "tests/bin/region_guest").string(), GetParam()));
  succeeds(record_line() + Words{steps}, {as_root_too});
  const Json report = balanced_report(run);
  EXPECT_THAT(column<std::string>(report["regions"], "verdict"), Contains("unresolved"));
  EXPECT_THAT(codes_in(report), Contains("regions-around-steps"));
}

INSTANTIATE_TEST_SUITE_P(Both, Mpirun, Values("mpirun.openmpi", "mpiexec.mpich"));

}  // namespace
}  // namespace wattline::test
