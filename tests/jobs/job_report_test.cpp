// Reports on written runs, whose true figures are known exactly.

#include "analysis/job/host_list.hpp"
#include "jobs/job_fixture.hpp"
#include "store/node_encoder.hpp"
#include "store/run_folder.hpp"

namespace wattline::test {
namespace {

using namespace testing;

TEST(HostList, IsExpandedAsSlurmDoes) {
  EXPECT_THAT(expand_host_list("a,n[08-10,012]b,r[1-2]c[3,5]"),
              ElementsAre("a", "n08b", "n09b", "n10b", "n012b", "r1c3", "r1c5", "r2c3", "r2c5"));
  for (const char* bad :
       {"", "n[1-", "n[3-1]", "n[x]", "n[]", "a,,b", "n[1-2-3]", "n[0-9223372036854775807]"})
    EXPECT_THAT(expand_host_list(bad), IsEmpty()) << bad;
}

struct SteadyMeter {
  Meter meter{.id = "package0", .kind = MeterKind::package};
  std::int64_t watts = 100;
};

/// One step on one node, with a region over its last second.
struct Part {
  std::string step = "a";
  std::string node = "n1";
  int from_s = 0;
  int to_s = 10;
  int clock_error_s = 0;
  Properties properties;
  std::vector<SteadyMeter> meters{{}};
  bool ends = true;
};

class JobReport : public Test {
 protected:
  void write(const Part& part) const {
    constexpr Nanos new_year = 1'767'225'600 * second;
    Inventory inventory;
    for (const SteadyMeter& steady : part.meters) {
      inventory.meters.push_back(steady.meter);
      inventory.channels.push_back({steady.meter.id, "counter", Quantity::energy, 1e-3});
    }
    NodeEncoder encoder({.node = part.node, .step = part.step, .properties = part.properties}, inventory);
    encoder.add_clock_pair(Clock::unix_time, new_year + part.clock_error_s * second, 0);
    encoder.mark_start(part.from_s * second);
    for (std::int64_t ms = part.from_s * 1000L; ms <= part.to_s * 1000L; ms += 20) {
      for (ChannelIndex channel = 0; channel < part.meters.size(); ++channel)
        encoder.add_reading(channel, ms * millisecond, part.meters[channel].watts * ms);
    }
    const ActivityIndex region = encoder.define_activity({"end of " + part.step});
    const std::vector<RawEvent> events{{(part.to_s - 1) * second, region, EventType::begin},
                                       {part.to_s * second, region, EventType::end}};
    encoder.add_events(encoder.define_lane({.rank = 0}), Clock::monotonic, events);
    if (part.ends) {
      encoder.mark_end(part.to_s * second, 0);
      encoder.mark_complete();
    }
    create_run_folder(run);
    scratch.write(node_file_path(run, part.step, part.node), encoder.take_bytes());
  }

  static auto are(const std::vector<double>& values) { return Pointwise(DoubleNear(1e-6), values); }

  Scratch scratch;
  std::string run = scratch / "run";
};

TEST_F(JobReport, SequentialStepsStateTheTimeBetweenThem) {
  write({.step = "z", .to_s = 4});
  write({.step = "a", .from_s = 7, .to_s = 9});
  const Json report = balanced_report(run);
  EXPECT_THAT(column(report["steps"], "step"), ElementsAre("z", "a"));
  EXPECT_THAT(column(report["ranks"], "step"), ElementsAre("z", "a"));
  EXPECT_THAT(column<double>(report["steps"], "energy_j"), are({400, 200}));
  EXPECT_THAT(column<double>(report["steps"], "start_s"), are({0, 7}));
  EXPECT_THAT(column<double>(report["meters"], "mean_power_w"), are({100}));
  EXPECT_EQ(report["between_steps_s"], 3);
  EXPECT_EQ(report["duration_s"], 9);
  EXPECT_EQ(report, balanced_report(run)) << "from the summaries";
}

TEST_F(JobReport, ConcurrentStepsDivideAMeterOnlyWhileTheyOverlap) {
  write({.step = "a", .to_s = 6});
  write({.step = "b", .from_s = 2});
  const Json report = balanced_report(run);
  EXPECT_THAT(column<double>(report["steps"], "energy_j"), are({400, 600}));
  EXPECT_THAT(column<double>(report["regions"], "energy_j"), are({100, 50}));
  EXPECT_THAT(column<double>(report["meters"], "covered_s"), are({10}));
  EXPECT_THAT(codes_in(report), ElementsAre("shared-meter"));
  EXPECT_THAT(column<double>(balanced_report(run, {"--from", "4s", "--to", "8s"})["steps"], "energy_j"),
              are({100, 300}));
  EXPECT_NEAR(balanced_report(node_file_path(run, "a", "n1"))["energy_j"], 600, 1e-6);
}

TEST_F(JobReport, APartThatOneStepCountsIsTakenOutOfTheOthersWhole) {
  const auto node_with = [](const char* gpu, int watts) {
    return std::vector<SteadyMeter>{{{.id = "node", .kind = MeterKind::node}, 1000},
                                    {{.id = gpu, .kind = MeterKind::gpu, .parent = "node"}, watts},
                                    {{.id = "psys", .kind = MeterKind::platform}, 70}};
  };
  write({.step = "a", .meters = node_with("gpu0", 600)});
  write({.step = "b", .meters = node_with("gpu1", 100)});
  const Json report = balanced_report(run);
  EXPECT_THAT(column<double>(report["steps"], "energy_j"), are({6000 + 1500, 1000 + 1500}));
  EXPECT_NEAR(meter_in(report, "node/rest")["energy_j"].get<double>(), 3000, 1e-6);
  EXPECT_NEAR(meter_in(report, "psys")["energy_j"].get<double>(), 700, 1e-6);
}

TEST_F(JobReport, ModelledStepsKeepTheirCpuTimeAndShareTheBase) {
  const auto model = [](int watts) {
    return std::vector<SteadyMeter>{
        {{.id = "cpu-model", .origin = Origin::modelled, .properties = {{"base_power_w", "2"}}}, watts}};
  };
  write({.step = "a", .meters = model(12)});
  write({.step = "b", .meters = model(32)});
  EXPECT_THAT(column<double>(balanced_report(run)["steps"], "energy_j"), are({110, 310}));
}

TEST_F(JobReport, AScriptKeepsWhatItsStepsLeave) {
  write({.step = "0"});
  for (const char* node : {"n1", "n2"})
    write({.node = node, .from_s = 2, .to_s = 5, .properties = {{"started_by", "0"}, {"launched", "yes"}}});
  const Json report = balanced_report(run);
  EXPECT_THAT(column<double>(report["steps"], "energy_j"), are({700, 600}));
  EXPECT_THAT(codes_in(report), IsEmpty());
}

TEST_F(JobReport, WrongClocksMoveNeitherStepsNorWindows) {
  for (const auto& [node, error] : std::map<std::string, int>{{"n1", 3600}, {"n2", 0}, {"n3", -5}})
    write({.node = node, .to_s = 4, .clock_error_s = error});
  write({.step = "b", .node = "n1", .from_s = 6, .clock_error_s = 3600});
  const Json report = balanced_report(run);
  EXPECT_EQ(report["duration_s"], 10);
  EXPECT_EQ(report["between_steps_s"], 2);
  EXPECT_THAT(column<double>(report["steps"], "duration_s"), are({4, 4}));
  EXPECT_THAT(column(report["nodes"], "started"), Each(StartsWith("2026-01-01T00:00:0")));
  EXPECT_THAT(message_of(report, "clocks-differ"),
              AllOf(HasSubstr("n1 ("), HasSubstr("behind"), Not(HasSubstr("n2"))));
  EXPECT_NEAR(balanced_report(run, {"--from", "3s", "--to", "8s"})["energy_j"], 500, 1e-6);
}

TEST_F(JobReport, ANodeThatStartsLateIsNotTakenForAWrongClock) {
  write({.node = "n1"});
  write({.node = "n2", .from_s = 4});
  const Json report = balanced_report(run);
  EXPECT_THAT(codes_in(report), IsEmpty());
  EXPECT_NEAR(balanced_report(run, {"--to", "5s"})["energy_j"], 600, 1e-6);
}

TEST_F(JobReport, NodesThatDiedOrNeverWroteAreNamed) {
  const Properties list{{"step_nodes", "n[1-4]"}};
  write({.node = "n1.cluster.example", .properties = list});
  write({.node = "n2", .to_s = 3, .properties = list, .ends = false});
  scratch.write(node_file_path(run, "a", "n3"), "");
  const Json report = balanced_report(run);
  EXPECT_EQ(report["complete"], false);
  EXPECT_THAT(report["steps"][0]["missing_nodes"].get<Words>(), UnorderedElementsAre("n2", "n3", "n4"));
  EXPECT_THAT(message_of(report, "node-missing"), HasSubstr("from n4,"));
  EXPECT_NEAR(report["energy_j"], 1300, 1e-6);
  EXPECT_EQ(balanced_report(node_file_path(run, "a", "n1.cluster.example"))["complete"], true);
}

TEST_F(JobReport, ThousandsOfRowsKeepTheirOrderInJson) {
  std::vector<SteadyMeter> meters(1100);
  Words ids;
  for (SteadyMeter& steady : meters) ids.push_back(steady.meter.id = formatted("package{}", ids.size()));
  write({.to_s = 1, .meters = meters});
  EXPECT_EQ(column(balanced_report(run)["meters"], "id"), ids);
}

TEST_F(JobReport, UnderMpirunMissingNodesShowInTheCountOfRanks) {
  const Properties counts{{"step_ranks", "8"}, {"node_ranks", "4"}};
  write({.node = "n1", .properties = counts});
  EXPECT_THAT(message_of(balanced_report(run), "node-missing"), HasSubstr("4 of its 8 ranks"));
  write({.node = "n2", .properties = counts});
  EXPECT_EQ(balanced_report(run)["complete"], true);
}

}  // namespace
}  // namespace wattline::test
