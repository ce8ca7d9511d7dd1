#include <sys/stat.h>

#include "node_commands.hpp"

namespace wattline::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

template <typename Node>
class WithSensorsCommand : public Node {
 protected:
  Json survey(const std::string& driver = "current") const {
    return json_of(
        run_wattline({"sensors", "--sysroot", this->root.path(), "--json"}, with_stand_ins({}, driver)));
  }

  std::string listing() const {
    const Outcome outcome = run_wattline({"sensors", "--sysroot", this->root.path()}, with_stand_ins());
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.out;
  }
};

using SensorsCommand = WithSensorsCommand<SimulatedNode>;
using SensorsCommandOnNvidia = WithSensorsCommand<NvidiaNode>;

TEST_F(SensorsCommand, WithoutSensorsShowsTheModelAndEachAbsentSourceWithItsRemedy) {
  const Json document = survey();
  EXPECT_EQ(document["schema"], "wattline.sensors/1");
  EXPECT_EQ(document["origin"], "modelled");
  EXPECT_EQ(meter_in(document, "cpu-model")["counted"], true);
  ASSERT_EQ(document["absent"].size(), 6);
  for (const Json& absent : document["absent"]) EXPECT_NE(absent["remedy"], "");
  EXPECT_THAT(listing(), ContainsRegex("cpu-model +modelled +yes.*remedy: "));
}

TEST_F(SensorsCommand, ShowsMetersAsATree) {
  add_grace_socket(0, true);
  EXPECT_THAT(listing(),
              ContainsRegex("300.0 W now.*\n  module0 +measured +yes +300.0.*\n    grace0 +measured +in "
                            "parent +100.0.*\n      grace0/cpu .*Next:"));
}

TEST_F(SensorsCommand, IsNotHeldUpByAHungSensor) {
  add_hwmon_rail("Grace Power Socket 0", 100);
  add_hwmon_rail("Grace Power Socket 1", 100);
  const auto gauge = root / "sys/class/hwmon/hwmon0/device/power1_average";
  std::filesystem::remove(gauge);
  ASSERT_EQ(::mkfifo(gauge.c_str(), 0600), 0);
  const Json document = survey();
  EXPECT_EQ(meter_in(document, "grace0")["mean_power_w"], nullptr);
  EXPECT_EQ(meter_in(document, "grace0")["counted"], false);
  EXPECT_NEAR(meter_in(document, "grace1")["mean_power_w"], 100, 1e-6);
  EXPECT_THAT(document["warnings"].dump(), HasSubstr("did not answer"));
}

TEST_F(SensorsCommand, KeepsTextFromSysfsAwayFromTheTerminal) {
  add_rapl_zone("intel-rapl:0", "\x1b[2Jzone");
  EXPECT_THAT(listing(), ::testing::AllOf(HasSubstr("\\x1b[2Jzone"), Not(HasSubstr("\x1b"))));
}

TEST_F(SensorsCommand, RefusesASysrootThatIsNoFolder) {
  const Outcome outcome = run_wattline({"sensors", "--sysroot", root / "missing"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("is not a folder"));
  EXPECT_EQ(outcome.out, "");
}

TEST_F(SensorsCommandOnNvidia, GivesTheRefreshPeriodNotThePollingRateAndTheReadCost) {
  // Nothing else says 150 ms: the known period of this model is 100 ms.
  set_nvidia_gpus(R"([{"watts": 250, "refresh_ms": 150, "delay_ms": {"energy": 2}}])");
  const Json gpu = meter_in(survey(), "gpu0");
  EXPECT_EQ(gpu["channel"], "nvml:energy");
  EXPECT_NEAR(gpu["update_period_s"], 0.15, 0.04);
  EXPECT_NEAR(gpu["mean_power_w"], 250, 50);
  EXPECT_GE(gpu["read_cost_s"], 0.002);
}

TEST_F(SensorsCommandOnNvidia, WorksWithAnOldDriver) {
  set_nvidia_gpus(R"([{"name": "Tesla P100", "watts": 130}])");
  const Json document = survey("old");
  const Json gpu = meter_in(document, "gpu0");
  EXPECT_EQ(gpu["channel"], "nvml:power");
  EXPECT_NEAR(gpu["mean_power_w"], 130, 1e-6);
  EXPECT_THAT(gpu["channels"].dump(),
              ::testing::AllOf(HasSubstr("nvml:temperature.gpu"), HasSubstr("nvml:throttle")));
  EXPECT_EQ(document["warnings"], Json::array());
}

}  // namespace
}  // namespace wattline::test
