#include <list>

#include "base/text.hpp"
#include "record/live_rapl.hpp"
#include "record/recorded_run.hpp"
#include "sensors/commands/node_commands.hpp"
#include "sensors/stand_ins/gpu_activity.hpp"
#include "stand_ins/cuda_order.hpp"

namespace wattline::test {
namespace {

using namespace testing;

Words words_of(std::string_view text) {
  const auto parts = split(text, ' ');
  return {parts.begin(), parts.end()};
}

Words values_of(const Json& rows, const char* key) {
  Words values;
  for (const Json& row : rows) values.push_back(row.at(key));
  return values;
}

class Probes : public RecordTest {
 protected:
  void SetUp() override {
    if (!exists(std::filesystem::path(guest("cuda_guest")))) GTEST_SKIP() << "NVIDIA's headers are missing";
  }

  void load_report() { report = json_of(run_wattline({"report", run, "--json"})); }

  Json row(const std::string& name) const {
    for (const Json& region : report.at("regions")) {
      if (region.at("name") == name) return region;
    }
    throw std::runtime_error("no row " + name + " in " + report.dump());
  }

  Words codes() const { return values_of(report.at("warnings"), "code"); }

  Json report;
};

class Nvtx : public Probes {
 protected:
  void expect_true_joules(const Words& command, const ProcessOptions& options = {}) {
    const LiveRapl rapl(scratch);
    const Outcome outcome = record(command, {}, options);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    load_report();
    const auto edges = numbers_in(outcome.out);
    for (const auto& [name, edge] : {std::pair{"first", 0}, {"second", 2}}) {
      const double truth = rapl.joules_between(edges.at(edge), edges.at(edge + 1));
      EXPECT_NEAR(row(name)["energy_j"].get<double>(), truth, 0.02 * truth) << name;
      RecordProperty(name, formatted("{:+.2f}%", 100 * (row(name)["energy_j"].get<double>() / truth - 1)));
      EXPECT_EQ(row(name)["kind"], "region");
    }
  }
};

TEST_F(Nvtx, RangesOfACProgramGetTheirJoulesWithinTwoPercent) {
  expect_true_joules({guest("nvtx_guest"), "phases"});
}

TEST_F(Nvtx, RangesOfAPythonScriptGetTheirJoulesWithinTwoPercent) {
  const ProcessOptions python{{{"PYTHONPATH", source_dir() / ".deps/nvtx"}}};
  if (Process({"sh", "-c", "python3 -c 'import nvtx'"}, python).wait().status != 0)
    GTEST_SKIP() << "NVIDIA's nvtx package is missing";
  expect_true_joules({"python3", source_dir() / "tests/probes/nvtx_guest.py"}, python);
}

TEST_F(Nvtx, EveryWayToOpenARangeGivesARegionUnderItsOwnText) {
  ASSERT_EQ(record({guest("nvtx_guest")}).status, 0);
  load_report();
  EXPECT_THAT(
      values_of(report["regions"], "name"),
      UnorderedElementsAre("plain", "registered", "wide \u00e9\u20ac\U0001F50B", "pushed wide",
                           "started wide", "(unnamed range)", "(range with a payload)", "across threads"));
  for (const Json& region : report["regions"]) EXPECT_EQ(region["calls"], 1) << region["name"];
  EXPECT_THAT(codes(), Not(Contains(StartsWith("unmatched"))));
}

/// Three stand-in GPUs that draw 100 W, 200 W and 400 W. CUDA numbers them 2, 0, 1.
class Cuda : public Probes {
 protected:
  void SetUp() override {
    Probes::SetUp();
    if (!exists(stand_in_folder() / "libnvidia-ml.so.1")) GTEST_SKIP() << "nvml.h is missing";
    Json gpus;
    for (int card = 0; card < 3; ++card)
      gpus.push_back({{"uuid", uuid(card)}, {"watts", 100 << card}, {"refresh_ms", 5}});
    environment = {
        {"LD_LIBRARY_PATH", std::string(WATTLINE_TRACED_STAND_INS ":") + stand_in_folder().string()},
        {stand_in::settings_variable, scratch.write("gpus.json", gpus.dump())},
        {stand_in::cuda_order_variable, "201"}};
  }

  static std::string uuid(int card) {
    std::string text = "GPU-xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    std::ranges::replace(text, 'x', static_cast<char>('0' + card));
    return text;
  }

  static Words program(const std::string& steps) {
    Words command = words_of(steps);
    command.insert(command.begin(), guest("cuda_guest"));
    return command;
  }

  Outcome run_steps(const std::string& steps, Words flags = {}) {
    flags.emplace_back("--force");
    Outcome outcome = record(program(steps), flags, {environment});
    load_report();
    return outcome;
  }

  /// The stand-in's counter is read late on a loaded machine, so the meter's name is what tells the cards
  /// apart.
  void expect_on(const std::string& name, const std::string& meter, double joules) const {
    const Json by_meter = row(name)["by_meter"];
    EXPECT_THAT(by_meter, SizeIs(1)) << name << by_meter;
    EXPECT_NEAR(by_meter.value(meter, 0.0), joules, 0.15 * joules) << name << by_meter;
  }

  void expect_energy_without_kernels(const std::string& reason) {
    EXPECT_EQ(run_steps("init push step kernel work 300 sync pop").status, 0);
    EXPECT_THAT(values_of(report["regions"], "name"), ElementsAre("step"));
    EXPECT_GT(row("step")["by_meter"].value("gpu2", 0.0), 100);
    EXPECT_THAT(values_of(report["warnings"], "message"),
                Contains(AllOf(HasSubstr("kernels are absent"), HasSubstr(reason))));
  }

  Environment environment;
};

TEST_F(Cuda, AKernelThatRunsAfterItsRegionHasClosedIsCreditedToIt) {
  const Outcome outcome = run_steps(
      "push setup init pop kernel blocker 400 push launcher kernel _Z4axpyIfEvT_PS0_ 500 pop push later sync "
      "pop count-syncs");
  EXPECT_EQ(outcome.out, "1\n");
  const Json kernel = row("void axpy<float>(float, float*)");
  EXPECT_EQ(kernel["kind"], "kernel");
  EXPECT_EQ(kernel["category"], "compute");
  EXPECT_NEAR(kernel["time_s"].get<double>(), 0.5, 1e-6);
  expect_on(kernel["name"], "gpu2", 200);
  EXPECT_NEAR(row("launcher")["energy_j"].get<double>(), kernel["energy_j"].get<double>(), 1e-6);
  EXPECT_THAT(row("later")["by_meter"], IsEmpty());
  EXPECT_THAT(row("setup")["by_meter"], IsEmpty());
  EXPECT_EQ(report["dropped_events"], 0);
}

TEST_F(Cuda, ReorderedAndSubsetDeviceListsChargeTheRightGpu) {
  const std::string steps = "init kernel first 400 device 1 kernel second 400 sync";
  run_steps(steps);
  expect_on("first", "gpu2", 160);
  expect_on("second", "gpu0", 40);

  environment["CUDA_VISIBLE_DEVICES"] = uuid(1) + ',' + uuid(0);
  run_steps(steps);
  expect_on("first", "gpu1", 80);
  expect_on("second", "gpu0", 40);
  EXPECT_EQ(meter_in(report, "gpu2")["counted"], false);

  // CUDA's device 0 is not NVML's, which only the kernels' UUID can show.
  environment["CUDA_VISIBLE_DEVICES"] = "2,0";
  run_steps(steps);
  expect_on("first", "gpu1", 80);
  expect_on("second", "gpu2", 160);
}

TEST_F(Cuda, CopiesGraphsAndBackwardPassesAreCreditedToo) {
  run_steps(
      "init push move copy 200 fill 200 peer 200 pop push replay graph a 200 b 400 pop "
      "push backward autograd gradient 300 pop fork sync");
  for (const char* name : {"[CUDA memcpy HtoD]", "[CUDA memset]", "[CUDA memcpy PtoP]"}) {
    EXPECT_EQ(row(name)["category"], "copy");
    EXPECT_EQ(row(name)["calls"], 1);
  }
  expect_on("move", "gpu2", 240);
  expect_on("replay", "gpu2", 160);
  expect_on("b", "gpu2", 120);
  expect_on("backward", "gpu2", 120);
}

TEST_F(Cuda, AKernelThatSeemsToStartBeforeItsLaunchIsStillCredited) {
  environment["WATTLINE_STAND_IN_CUPTI_EARLY_NS"] = "2000000";
  run_steps("init sleep 20 push step kernel work 300 pop sync");
  expect_on("step", "gpu2", 120);
}

TEST_F(Cuda, AKilledProgramKeepsTheKernelsThatTheTimerFlushed) {
  Process process(record_line(program("init kernel work 10 sync wait " + gate + " die")), {environment});
  ASSERT_TRUE(
      eventually([&] { return contains(run_wattline({"report", run, "--json"}).out, R"("name": "work")"); }));
  open_gate();
  EXPECT_EQ(process.wait().status, 128 + SIGKILL);
  load_report();
  EXPECT_EQ(row("work")["calls"], 1);
}

TEST_F(Cuda, LostAndUnfinishedKernelsAreCounted) {
  environment["WATTLINE_STAND_IN_CUPTI_DROPPED"] = "5";
  run_steps("init kernel done 1 sync kernel unfinished 600000");
  EXPECT_EQ(report["dropped_events"], 6);
  EXPECT_THAT(values_of(report["regions"], "name"), ElementsAre("done"));
}

TEST_F(Cuda, SaysThatAnotherToolHoldsCupti) {
  environment["WATTLINE_STAND_IN_CUPTI_TAKEN"] = "1";
  expect_energy_without_kernels("another tool holds CUPTI");
}

TEST_F(Cuda, SaysThatCuptiIsTooNewTooOldOrMissing) {
  environment["WATTLINE_STAND_IN_CUPTI_VERSION"] = "140000";
  expect_energy_without_kernels("version 140000");
  environment["WATTLINE_CUPTI"] = "libm.so.6";
  expect_energy_without_kernels("lacks cuptiGetVersion");
  environment["WATTLINE_CUPTI"] = scratch / "none.so";
  expect_energy_without_kernels("no CUPTI library");
}

TEST_F(Cuda, TheRealCuptiHasEveryFunctionAndRefusesTheStandInDriverHarmlessly) {
  const auto real = source_dir() / ".deps/cupti/nvidia/cu13/lib/libcupti.so.13";
  if (!exists(real)) GTEST_SKIP() << "NVIDIA's CUPTI is missing";
  environment["WATTLINE_CUPTI"] = real;
  expect_energy_without_kernels("CUPTI failed with error");
}

TEST_F(Cuda, AProfilerInTheProgramIsToldTheFlagThatLetsItWork) {
  const Outcome refused = run_steps("init subscribe kernel work 10 sync");
  EXPECT_EQ(refused.out, "subscribed: 39\n");
  EXPECT_THAT(refused.err, HasSubstr("--trace regions,mpi"));
  EXPECT_THAT(codes(), Contains("profiler-refused"));
  EXPECT_EQ(row("work")["calls"], 1);
  EXPECT_EQ(run_steps("init subscribe", {"--trace", "regions,mpi"}).out, "subscribed: 0\n");
  EXPECT_EQ(run_steps("subscribe init").out, "subscribed: 0\n");
  EXPECT_THAT(codes(), Contains("kernels-untraced"));
}

TEST_F(Cuda, GivesWayToAProfilerThatTakesTheBuffers) {
  EXPECT_EQ(run_steps("init kernel before 10 sync take-buffers kernel after 10 sync").status, 0);
  EXPECT_THAT(values_of(report["regions"], "name"), ElementsAre("before"));
  EXPECT_THAT(codes(), Contains("kernels-untraced"));
}

TEST_F(Cuda, WorkersOfTorchrunGetTheirOwnCommunication) {
  const Words worker =
      program("init kernel gemm 100 kernel ncclDevKernel_AllReduce_Sum_f32_RING_LL 400 sync");
  const std::string launcher =
      "for rank in 0 1; do RANK=$((rank + 4)) LOCAL_RANK=$rank WORLD_SIZE=8 "
      "TORCHELASTIC_RUN_ID=none CUDA_VISIBLE_DEVICES=$rank \"$@\" & done; wait";
  ASSERT_EQ(record(in_shell(launcher, worker), {}, {environment}).status, 0);
  load_report();
  ASSERT_THAT(report["ranks"], SizeIs(2));
  for (const auto& [position, joules] : {std::pair{0, 160.0}, {1, 40.0}}) {
    const Json rank = report["ranks"][position];
    EXPECT_EQ(rank["rank"], position + 4);
    EXPECT_NEAR(rank["communication_time_s"].get<double>(), 0.4, 1e-6);
    EXPECT_NEAR(rank["communication_energy_j"].get<double>(), joules, 0.15 * joules);
  }
  EXPECT_THAT(run_wattline({"report", run}).out, HasSubstr("communication s"));
}

TEST_F(Cuda, ConcurrentStepsKeepTheGpusThatTheirKernelsRanOn) {
  std::list<Process> steps;
  for (const std::string step : {"0", "1"}) {
    Environment variables = environment;
    variables.merge(Environment{{"SLURM_JOB_ID", "7"}, {"SLURM_STEP_ID", step}, {"SLURM_PROCID", "0"}});
    steps.emplace_back(record_line(program("init device " + step + " kernel on" + step + " 800 sync")),
                       ProcessOptions{variables});
  }
  for (Process& step : steps) ASSERT_EQ(step.wait().status, 0);
  load_report();
  expect_on("on0", "gpu2", 320);
  expect_on("on1", "gpu0", 80);
}

TEST_F(Cuda, TraceChoosesWhatIsTraced) {
  const auto rows_with = [&](const std::string& kinds) {
    run_steps("init push step kernel work 50 sync pop", {"--trace", kinds});
    EXPECT_GT(report["energy_j"], 0);
    return values_of(report["regions"], "name");
  };
  EXPECT_THAT(rows_with("none"), IsEmpty());
  EXPECT_THAT(rows_with("regions"), ElementsAre("step"));
  EXPECT_THAT(rows_with("kernels,mpi"), ElementsAre("work"));
  for (const char* flags : {"--trace kernel", "--trace-to 0", "--trace-from 2s --trace-to 1s",
                            "--max-size 3x", "--max-size -1G"}) {
    const Outcome outcome = record({"true"}, words_of(flags));
    EXPECT_EQ(outcome.status, 125) << flags;
    EXPECT_THAT(outcome.err, HasSubstr(words_of(flags).front()));
  }
}

TEST_F(Cuda, AWindowKeepsWhatIsOpenAtItsEdges) {
  run_steps(
      "init push early pop push whole sleep 1700 kernel long 1200 sync pop push late kernel last 1 sync pop",
      {"--trace-from", "1500ms", "--trace-to", "2700ms"});
  EXPECT_THAT(values_of(report["regions"], "name"), UnorderedElementsAre("whole", "long"));
  EXPECT_NEAR(row("whole")["time_s"].get<double>(), 1.2, 1e-3);
  EXPECT_LT(row("long")["time_s"].get<double>(), 1);
  EXPECT_GT(report["duration_s"], 2.9);
  EXPECT_THAT(codes(), AllOf(Contains("partly-traced"), Not(Contains(StartsWith("unmatched")))));
}

TEST_F(Cuda, TracingStopsAtTheSizeLimitAndEnergyCarriesOn) {
  Process process(record_line(program("init flood 1 1000 sync wait " + gate + " kernel last 300 sync"),
                              {"--max-size", "30kB"}),
                  {environment});
  ASSERT_TRUE(eventually([&] { return contains(run_wattline({"report", run, "--json"}).out, "max-size"); }));
  open_gate();
  ASSERT_EQ(process.wait().status, 0);
  load_report();
  EXPECT_THAT(values_of(report["regions"], "name"), AllOf(Contains("step"), Not(Contains("last"))));
  EXPECT_THAT(codes(), IsSupersetOf({"max-size", "partly-traced"}));
  EXPECT_EQ(report["complete"], true);
  EXPECT_GT(report["duration_s"], 1.3);
  EXPECT_NEAR(report["mean_power_w"].get<double>(), 700, 70);
}

TEST_F(Cuda, ABurstLargerThanARingLosesNothing) {
  run_steps("init flood 3 1500 sync");
  std::uint64_t calls = 0;
  for (const Json& region : report["regions"])
    calls += region["kind"] == "kernel" ? region["calls"].get<std::uint64_t>() : 0;
  EXPECT_EQ(calls, 3U * 20 * 1500);
  EXPECT_EQ(report["dropped_events"], 0);
}

TEST(ProbeLibraries, NeedNothingButLibc) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the sanitizer build's probes are unoptimised, and keep calls into the C++ library";
#endif
  for (const auto& entry : std::filesystem::directory_iterator(binary_dir() / "lib")) {
    const std::string name = entry.path().filename();
    if (!name.starts_with("libwattline-") || name == "libwattline-cuda.so") continue;
    const Outcome needed = Process({"sh", "-c", "readelf -d \"$0\" | grep NEEDED", entry.path()}).wait();
    for (const std::string_view line : split(trim(needed.out), '\n'))
      EXPECT_THAT(line, ContainsRegex(R"(\[(lib(c|dl|pthread|rt)\.so|ld-linux))")) << name;
  }
}

}  // namespace
}  // namespace wattline::test
