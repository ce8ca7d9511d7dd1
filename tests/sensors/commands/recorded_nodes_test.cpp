// Records a program on simulated nodes of constant power, from sysfs and NVML through to the report.

#include <cmath>
#include <list>
#include <map>

#include "base/formatted.hpp"
#include "node_commands.hpp"
#include "sensors/gpu_metrics_tables.hpp"

namespace wattline::test {
namespace {

using ::testing::HasSubstr;
using Watts = std::map<std::string, double>;

template <typename Node>
class Recorded : public Node {
 protected:
  Json record(const Environment& environment = {}, const std::string& interval = "10ms") const {
    const std::string run = this->root / "run";
    const Outcome outcome = run_wattline({"record", "-o", run, "--interval", interval, "--sysroot",
                                          this->root.path(), "--", binary_dir() / "tests/bin/rest-in-region"},
                                         with_stand_ins(environment));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return json_of(run_wattline({"report", run, "--json"}));
  }

  void set_rapl(const std::string& zone, double joules) const {
    this->root.write("sys/class/powercap/" + zone + "/energy_uj",
                     formatted("{}\n", std::llround(joules * 1e6)));
  }
};

/// The total and the region's split, whose leaves must be exactly these. The margin is for a busy machine,
/// which delays the simulated counters.
void expect_split(const Json& report, const Watts& leaves) {
  double total_w = 0;
  for (const auto& [id, watts] : leaves) total_w += watts;
  const double margin_w = total_w * 0.06;
  EXPECT_EQ(report["origin"], "measured");
  EXPECT_NEAR(report["energy_j"].get<double>() / report["duration_s"].get<double>(), total_w, margin_w);
  const Json& region = report["regions"].at(0);
  Watts found;
  for (const auto& [id, joules] : region["by_meter"].items())
    found[id] = joules.get<double>() / region["time_s"].get<double>();
  ASSERT_EQ(found.size(), leaves.size()) << region["by_meter"];
  for (const auto& [id, watts] : leaves) {
    EXPECT_NEAR(found[id], watts, id.ends_with("/rest") ? margin_w : watts * 0.08) << id;
  }
}

std::string instinct_table(int revision, double watts, double seconds) {
  return gpu_metrics_table(revision, {static_cast<std::uint64_t>(watts * (seconds + 100) * 65536),
                                      static_cast<std::uint16_t>(watts)});
}

using RecordedNode = Recorded<SimulatedNode>;
using RecordedNvidiaNode = Recorded<NvidiaNode>;

TEST_F(RecordedNode, RaplThatWrapsEverySecondIsFollowedEvenAtALongInterval) {
  add_rapl_zone("intel-rapl:0", "package-0", 60'000'000);
  const Ticker ticker([&](double seconds) { set_rapl("intel-rapl:0", std::fmod(60 * seconds, 60)); });
  expect_split(record({}, "5s"), {{"package0", 60}});
}

TEST_F(RecordedNode, DiesThatMirrorOneCounterCountOnceAndOthersAddUp) {
  for (int zone = 0; zone < 4; ++zone) {
    add_rapl_zone(formatted("intel-rapl:{}", zone), formatted("package-{}-die-{}", zone / 2, zone % 2));
  }
  const Ticker ticker([&](double seconds) {
    set_rapl("intel-rapl:0", 100 * seconds);
    set_rapl("intel-rapl:1", 100 * seconds);
    set_rapl("intel-rapl:2", 50 * seconds);
    set_rapl("intel-rapl:3", 900 + 50 * seconds);
  });
  expect_split(record(), {{"package0-die0", 100}, {"package1-die0", 50}, {"package1-die1", 50}});
}

TEST_F(RecordedNode, Mi250IsChargedByCardForTheDiesInUse) {
  add_rapl_zone("intel-rapl:0", "package-0");
  const Ticker ticker([&](double seconds) {
    set_rapl("intel-rapl:0", 100 * seconds);
    add_amd_card(0, "0000:c1:00.0", "0x740c", instinct_table(3, 400, seconds));
    add_amd_card(2, "0000:c9:00.0", "0x740c", instinct_table(3, 250, seconds));
  });
  add_amd_card(1, "0000:c6:00.0", "0x740c", instinct_table(3, 0, 0));
  add_amd_card(3, "0000:ce:00.0", "0x740c", instinct_table(3, 0, 0));
  expect_split(record({{"ROCR_VISIBLE_DEVICES", "2,3"}}), {{"package0", 100}, {"gpu1", 250}});
}

TEST_F(RecordedNode, Mi300aIsNotSplitAndRaplIsNotAdded) {
  add_rapl_zone("intel-rapl:0", "package-0");
  const Ticker ticker([&](double seconds) {
    set_rapl("intel-rapl:0", 200 * seconds);
    add_amd_card(0, "0000:01:00.0", "0x74a0", instinct_table(9, 500, seconds));
  });
  expect_split(record(), {{"apu0", 500}});
}

TEST_F(RecordedNode, AStuckAccumulatorGivesWayToPowerAndSaysSo) {
  add_amd_card(0, "0000:01:00.0", "0x740f", instinct_table(3, 200, 0));
  const Json report = record();
  expect_split(report, {{"gpu0", 200}});
  EXPECT_THAT(report["warnings"].dump(), HasSubstr("counter-stuck"));
}

TEST_F(RecordedNode, ACrayNodeIsSplitDownToTheVendorsMeters) {
  add_rapl_zone("intel-rapl:0", "package-0");
  const Ticker ticker([&](double seconds) {
    for (const auto& [part, watts] : Watts{{"", 1000}, {"cpu_", 250}, {"memory_", 100}, {"accel0_", 500}}) {
      set_cray_part(part, watts * seconds, watts);
    }
    set_rapl("intel-rapl:0", 170 * seconds);
    add_amd_card(0, "0000:c1:00.0", "0x74a1", instinct_table(5, 420, seconds));
  });
  expect_split(record(), {{"package0", 170},
                          {"cpu/rest", 80},
                          {"memory", 100},
                          {"gpu0", 420},
                          {"accel0/rest", 80},
                          {"node/rest", 150}});
}

TEST_F(RecordedNvidiaNode, Gh200IsSplitIntoGpuCpuAndSysio) {
  add_grace_socket(0, true);
  set_nvidia_gpus(
      R"([{"name": "NVIDIA GH200 480GB", "watts": 170, "memory_watts": 30, "module_watts": 300}])");
  const Json report = record();
  expect_split(report, {{"grace0/cpu", 60},
                        {"grace0/sysio", 10},
                        {"grace0/rest", 30},
                        {"gpu0/memory", 30},
                        {"gpu0/rest", 140},
                        {"module0/rest", 30}});
  EXPECT_EQ(meter_in(report, "module0")["channel"], "nvml:energy");
}

TEST_F(RecordedNvidiaNode, AJobPaysForItsOwnGpusEvenBesideOneThatIsSlow) {
  set_nvidia_gpus(R"([{"watts": 100}, {"watts": 200}, {"watts": 400},
                      {"watts": 800, "delay_ms": {"energy": 700}}])");
  const Json report = record({{"CUDA_VISIBLE_DEVICES", "2,GPU-0000"}});
  expect_split(report, {{"gpu0", 100}, {"gpu2", 400}});
  EXPECT_EQ(meter_in(report, "gpu1")["counted"], false);
  EXPECT_THAT(report["warnings"].dump(), HasSubstr("source-unmeasured"));
}

TEST_F(RecordedNvidiaNode, ACounterThatDisagreesWithPowerIsShown) {
  set_nvidia_gpus(R"([{"watts": 300, "counter_gain": 0.57}])");
  EXPECT_THAT(record()["warnings"].dump(), HasSubstr("counter-gauge-disagree"));
}

std::vector<std::string> codes_in(const Json& report) {
  std::vector<std::string> codes;
  for (const Json& warning : report.at("warnings")) codes.push_back(warning.at("code"));
  return codes;
}

TEST_F(RecordedNvidiaNode, IndicesAmongDifferentModelsCountAllGpusWithAWarning) {
  set_nvidia_gpus(R"([{"watts": 100}, {"watts": 30, "name": "NVIDIA T400"}])");
  const Json report = record({{"CUDA_VISIBLE_DEVICES", "0"}});
  EXPECT_EQ(meter_in(report, "gpu1")["counted"], true);
  EXPECT_THAT(codes_in(report), ::testing::Contains("gpu-order-unknown"));
}

TEST_F(RecordedNvidiaNode, GpusThatOnlyOtherRanksCanOpenAreSaidToBeMissing) {
  set_nvidia_gpus("[{}]");
  EXPECT_THAT(codes_in(record({{"SLURM_GPUS_ON_NODE", "4"}})), ::testing::Contains("gpus-out-of-reach"));
}

TEST_F(RecordedNvidiaNode, TheGpusOfAllRanksCount) {
  set_nvidia_gpus(R"([{"watts": 100}, {"watts": 200}, {"watts": 400}])");
  const std::string run = root / "run";
  // Neither rank ends before both have started.
  const char* script =
      R"(touch "$0/$SLURM_PROCID"; until [ -e "$0/0" -a -e "$0/1" ]; do sleep 0.01; done; sleep 0.3)";
  std::list<Process> ranks;
  for (const char* rank : {"0", "1"}) {
    ranks.emplace_back(std::vector<std::string>{wattline_command(), "record", "-o", run, "--sysroot",
                                                root.path(), "--", "sh", "-c", script, root.path()},
                       with_stand_ins({{"SLURM_JOB_ID", "7"},
                                       {"SLURM_STEP_ID", "0"},
                                       {"SLURM_PROCID", rank},
                                       {"SLURM_GPUS_ON_NODE", "2"},
                                       {"CUDA_VISIBLE_DEVICES", rank}}));
  }
  for (Process& rank : ranks) EXPECT_EQ(rank.wait().status, 0);
  const Json report = json_of(run_wattline({"report", run, "--json"}));
  EXPECT_EQ(meter_in(report, "gpu0")["counted"], true);
  EXPECT_EQ(meter_in(report, "gpu1")["counted"], true);
  EXPECT_EQ(meter_in(report, "gpu2")["counted"], false);
  EXPECT_THAT(codes_in(report), ::testing::Not(::testing::Contains("gpus-out-of-reach")));
}

}  // namespace
}  // namespace wattline::test
