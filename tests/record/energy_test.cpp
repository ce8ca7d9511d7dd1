#include <nlohmann/json.hpp>

#include "record/live_rapl.hpp"
#include "record/recorded_run.hpp"

namespace wattline::test {
namespace {

using namespace testing;

class Energy : public RecordTest {
 protected:
  nlohmann::json report() const { return nlohmann::json::parse(run_wattline({"report", run, "--json"}).out); }

  void expect_true_joules(const Words& flags) {
    const LiveRapl rapl(scratch);
    const Outcome outcome = record({guest(), "phases", "2000"}, flags);
    ASSERT_EQ(outcome.status, 0);
    const Recording recording = recorded();
    const auto edges = numbers_in(outcome.out);
    const auto ledger = report();

    const double total = rapl.joules_between(recording.start.value(), recording.end.value());
    EXPECT_EQ(ledger["origin"], "measured");
    EXPECT_NEAR(ledger["energy_j"].get<double>(), total, 0.02 * total);
    ASSERT_EQ(ledger["regions"].size(), 2U);
    for (const auto& region : ledger["regions"]) {
      const std::size_t phase = region["name"] == "first" ? 0 : 1;
      const double truth = rapl.joules_between(edges.at(phase), edges.at(phase + 1));
      EXPECT_NEAR(region["energy_j"].get<double>(), truth, 0.02 * truth) << region["name"];
    }
  }
};

TEST_F(Energy, OfWrappingNestedAndDuplicateZonesIsWithinTwoPercent) {
  expect_true_joules({});
}

TEST_F(Energy, IsAsExactWhenTheIntervalWouldHideAWrap) {
  expect_true_joules({"--interval", "1s"});
}

TEST_F(Energy, OfARunThatIsStillBeingWrittenCanBeReported) {
  const LiveRapl rapl(scratch);
  Process process(record_line({guest(), "wait", gate}));
  announced_process(process);
  ASSERT_TRUE(eventually([&] { return !recorded().timeline.activities.empty(); }));
  const auto early = report();
  EXPECT_EQ(early["complete"], false);
  EXPECT_GT(early["energy_j"].get<double>(), 0);
  EXPECT_EQ(early["regions"].at(0)["name"], "pair");

  open_gate();
  ASSERT_EQ(process.wait().status, 0);
  EXPECT_EQ(report()["complete"], true);
  EXPECT_GT(report()["energy_j"], early["energy_j"]);
}

TEST_F(Energy, WithoutSensorsIsModelled) {
  const Outcome outcome = record({binary_dir() / "bin/wattline-example"}, {"--interval", "1h"});
  EXPECT_THAT(outcome.err, HasSubstr("modelled"));
  EXPECT_EQ(report()["origin"], "modelled");
  EXPECT_GT(report()["energy_j"].get<double>(), 0);
}

}  // namespace
}  // namespace wattline::test
