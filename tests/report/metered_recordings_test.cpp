// Real nvidia-smi logs beside an external meter. The true joules are the meter's, times the board's steady
// gain.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/process.hpp"

namespace wattline::test {
namespace {

using nlohmann::json;

class MeteredRecording : public testing::Test {
 protected:
  void SetUp() override {
    if (!real_data("metered")) GTEST_SKIP() << "the real recordings are absent";
  }

  static json report(const std::string& name, std::vector<std::string> flags = {}) {
    const auto folder = real_data("metered/" + name).value();
    flags.insert(flags.begin(), {"report", folder / "nvidia-smi.csv", "--regions", folder / "regions.csv",
                                 "--utc-offset", "+01:00", "--json"});
    return json::parse(run_wattline(flags).out);
  }

  static json row(const json& result, const std::string& name) {
    for (const json& region : result.at("regions")) {
      if (region.at("name") == name) return region;
    }
    return nullptr;
  }

  static void expect_close(const json& region, double truth, double tolerance) {
    EXPECT_NEAR(region.at("energy_j"), truth, tolerance * truth) << region.at("name");
    EXPECT_LE(region.at("low_j").get<double>(), truth) << region.at("name");
    EXPECT_GE(region.at("high_j").get<double>(), truth) << region.at("name");
  }
};

TEST_F(MeteredRecording, BurstsShorterThanTheRefreshAreFitted) {
  const json result = report("a100-square");
  expect_close(row(result, "load"), 722.9, 0.03);
  expect_close(row(result, "pause"), 247.5, 0.05);
  EXPECT_EQ(row(result, "load").at("verdict"), "fitted");

  const json integrated = report("a100-square", {"--method", "integrate"});
  EXPECT_EQ(row(integrated, "load").at("verdict"), "unresolved");
  EXPECT_EQ(result.at("meters").at(0).at("integrated_j"), integrated.at("energy_j"));
  EXPECT_EQ(result.at("meters").at(0).at("energy_j"), result.at("energy_j"));
}

TEST_F(MeteredRecording, BurstsInStepWithTheSensorAreAGroup) {
  for (const char* column : {"power.draw.instant", "power.draw.average"}) {
    SCOPED_TRACE(column);
    const json result = report("rtx3090-square", {"--column", column});
    EXPECT_EQ(row(result, "load").at("verdict"), "unresolved");
    EXPECT_EQ(row(result, "pause").at("verdict"), "unresolved");
    const json& group = result.at("groups").at(0);
    EXPECT_THAT(group.at("members").get<std::vector<std::string>>(),
                testing::UnorderedElementsAre("load", "pause"));
    EXPECT_LE(group.at("low_j").get<double>(), 1578 + 695);
    EXPECT_GE(group.at("high_j").get<double>(), 1578 + 695);
  }
}

TEST_F(MeteredRecording, StepsAreRightByEitherMethod) {
  for (const char* method : {"auto", "fit"}) {
    SCOPED_TRACE(method);
    const json a100 = report("a100-step", {"--method", method});
    expect_close(row(a100, "load"), 1125.6, 0.03);
    expect_close(row(a100, "pause"), 370.9, 0.07);
    const json k40m = report("k40m-step", {"--method", method});
    expect_close(row(k40m, "load"), 613.6, 0.03);
    expect_close(row(k40m, "pause"), 359.0, 0.07);
  }
}

}  // namespace
}  // namespace wattline::test
