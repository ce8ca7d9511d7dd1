#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <utility>

#include "imported.hpp"
#include "support/process.hpp"

namespace wattline::test {
namespace {

using testing::HasSubstr;

/// The expected figures were computed independently, with NumPy.
class RealData : public testing::Test {
 protected:
  void SetUp() override {
    if (!real_data("power-logs")) GTEST_SKIP() << "the real recordings are absent; set WATTLINE_TEST_DATA";
  }
  static std::string file(const std::string& relative) { return real_data(relative).value(); }
};

TEST_F(RealData, NvidiaSmiLogsGiveTheirEnergy) {
  for (const auto& [name, expected] : {std::pair{"rtx3090-cut-last-line", 320.7e3},
                                       {"unknown-error-cells", 32.32e3},
                                       {"a100-no-units", 55.89e3},
                                       {"a100-fast-poll", 29.07e3},
                                       {"v100-fast-poll", 31.71e3}}) {
    const auto report = report_of({file(std::string("power-logs/nvidia-smi/") + name + ".csv")});
    EXPECT_NEAR(report.at("energy_j"), expected, expected / 100) << name;
    EXPECT_EQ(report.at("complete"), name != std::string_view("rtx3090-cut-last-line")) << name;
  }
  EXPECT_EQ(report_of({file("power-logs/nvidia-smi/h100-multi-iso-time.csv")}).at("meters").size(), 8);
  EXPECT_EQ(report_of({file("power-logs/nvidia-smi/bare-watts.csv"), "--interval", "1s"}).at("duration_s"),
            256);
}

TEST_F(RealData, OtherToolsLogsGiveTheirEnergy) {
  for (const auto& [name, expected] : {std::pair{"dcgmi/h100.txt", 1429.7},
                                       {"dcgmi/v100.txt", 540.9},
                                       {"amd-smi/mi300x-gemm.csv", 13.85e3},
                                       {"amd-smi/mi300x-x8-hpl.csv", 868.2e3},
                                       {"pmt/rtx4000ada.log", 1849.4},
                                       {"turbostat/amd.txt", 24.08 * 5.006528}}) {
    const auto report = report_of({file(std::string("power-logs/") + name)});
    EXPECT_NEAR(report.at("energy_j"), expected, expected / 100) << name;
    EXPECT_EQ(report.at("meters").size() == 8, name == std::string_view("amd-smi/mi300x-x8-hpl.csv")) << name;
  }
  const auto perf = report_of({file("power-logs/perf/summary.txt")});
  EXPECT_EQ(perf.at("meters").at(0).at("energy_j"), 319106.02);
  EXPECT_EQ(perf.at("meters").at(1).at("energy_j"), 49412.58);
  EXPECT_NEAR(perf.at("duration_s"), 5632.912895624, 1e-9);
  EXPECT_NEAR(report_of({file("power-logs/turbostat/intel.txt"), "--interval", "5s"}).at("energy_j"),
              5 * (87.38 + 27.80), 1);
}

TEST_F(RealData, LogsWithoutJoulesSayWhatIsMissing) {
  for (const auto& [name, missing] : {std::pair{"nvidia-smi/bare-watts.csv", "--interval"},
                                      {"nvidia-smi/h100x8-one-snapshot.csv", "one snapshot"},
                                      {"turbostat/intel.txt", "no duration"},
                                      {"dcgmi/no-power-column.txt", "no power column"}}) {
    const Outcome outcome = run_wattline({"report", file(std::string("power-logs/") + name)});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(missing));
  }
}

TEST_F(RealData, RegionsMeetTheExternalMeterAndTheLocalTimeLog) {
  const auto regions = file("metered/a100-step/regions.csv");
  const auto meter = report_of({file("metered/a100-step/meter.csv"), "--regions", regions});
  EXPECT_NEAR(region_figure(meter, "load"), 1188.6, 1.2);
  EXPECT_NEAR(region_figure(meter, "pause"), 391.7, 0.4);

  const auto log = file("metered/a100-step/nvidia-smi.csv");
  EXPECT_NEAR(region_figure(report_of({log, "--regions", regions, "--utc-offset", "+01:00"}), "load"), 1125.6,
              22);
  const Outcome in_utc =
      run_wattline({"report", log, "--regions", regions}, {.environment = {{"TZ", "UTC0"}}});
  EXPECT_THAT(in_utc.err, HasSubstr("--utc-offset +01:00"));
}

#ifdef WATTLINE_HAS_OTF2
TEST_F(RealData, TheMi300aTraceGivesItsTotalAndBothKernels) {
  const auto report = report_of({file("traces/mi300a-otf2")});
  EXPECT_NEAR(report.at("energy_j"), 5897.6, 5897.6 * 0.002);
  EXPECT_NEAR(region_figure(report, "heavy_kernel(float*, float const*)"), 1842.5, 1842.5 * 0.005);
  EXPECT_NEAR(region_figure(report, "light_kernel(float*, float const*)"), 1119.3, 1119.3 * 0.005);
  EXPECT_GT(region_figure(report, "hipLaunchKernel"), 1842.5 + 1119.3 - 1);
  std::vector<std::string> kinds;
  for (const auto& meter : report.at("meters")) kinds.push_back(meter.at("kind"));
  EXPECT_THAT(kinds, testing::ElementsAre("apu", "apu", "apu", "apu"));
  for (const auto& warning : report.at("warnings")) EXPECT_NE(warning.at("code"), "metric-not-counted");
}
#endif

}  // namespace
}  // namespace wattline::test
