#include <random>

#include "base/files.hpp"
#include "base/formatted.hpp"
#include "sensors/commands/node_commands.hpp"
#include "store/calibration_file.hpp"

namespace wattline::test {
namespace {

using ::testing::HasSubstr;

// As the first release wrote it. Never edit this: every later release must open it.
constexpr const char* version_1 = R"({"schema": "wattline.calibrate/1", "warnings": [], "meters": [
  {"id": "gpu0", "device_name": "NVIDIA H100", "device_uuid": null, "channels": [
    {"name": "nvml:energy", "kind": "counter", "verdict": "decided", "update_period_s": 0.1, "window_s": 0.1,
     "window_error_s": null, "delay_s": -0.004, "delay_error_s": 0.001, "lag_s": 0.002, "lag_error_s": 0.003,
     "residual_w": 1.5, "explained": 0.99},
    {"name": "nvml:power.instant", "kind": "gauge", "verdict": "rough", "update_period_s": null, "window_s": 0.025,
     "window_error_s": 0.02, "delay_s": 0, "delay_error_s": 0.01, "lag_s": 0, "lag_error_s": 0.01,
     "residual_w": 9, "explained": 0.8},
    {"name": "nvml:power.average", "kind": "gauge", "verdict": "undecided", "window_s": null}]}]})";

class CalibrateLog : public ::testing::Test {
 protected:
  /// A sensor that shows, every 100 ms, the power of 40 ms before. It is read every 10 ms.
  void write_log(int busy_w) const {
    std::mt19937 random(
        3);  // NOLINT(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed): repeatable.
    std::string regions = "name,start,end\n";
    std::vector<int> watts(1000, 70);
    while (watts.size() < 30'000) {
      const std::size_t start = watts.size();
      watts.resize(start + 5 + random() % 200, busy_w);
      regions += formatted("load,{}e-3,{}e-3\n", start, watts.size());
      watts.resize(watts.size() + 5 + random() % 200, 70);
    }
    std::string log = "time_s,power_w\n";
    for (std::size_t ms = 105; ms < watts.size(); ms += 10)
      log += formatted("{}e-3,{}.{:02}\n", ms, watts[ms / 100 * 100 - 40], ms / 100 * 37 % 100);
    folder.write("log.csv", log);
    folder.write("regions.csv", regions);
  }

  Outcome run(const char* command, std::vector<std::string> more) const {
    more.insert(more.begin(), {command, "log.csv", "--regions", "regions.csv"});
    return run_wattline(more, {.folder = folder.path()});
  }

  static void expect_refusal(const Outcome& outcome, const std::string& part) {
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(part));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
  }

  Scratch folder;
};

TEST_F(CalibrateLog, SavesItsJsonAndAReportUsesIt) {
  write_log(270);
  const Outcome outcome = run("calibrate", {"--json", "-o", "found.json"});
  const Json meter = json_of(outcome).at("meters").at(0);
  EXPECT_NEAR(meter.at("update_period_s"), 0.1, 0.001);
  EXPECT_NEAR(meter.at("delay_s"), 0.04, 0.006);
  EXPECT_EQ(read_file(folder / "found.json"), outcome.out);

  const Outcome report = run("report", {"--calibration", "found.json", "--json"});
  EXPECT_THAT(json_of(report).at("warnings").dump(), ::testing::Not(HasSubstr("calibration-")));
  EXPECT_NE(report.out, run("report", {"--json"}).out);
  EXPECT_THAT(run("calibrate", {"-o", "found.json"}).out,
              ::testing::EndsWith("Next: wattline report RUN --calibration found.json\n"));
}

TEST_F(CalibrateLog, WritesNothingWhereTheLoadNeverShows) {
  write_log(70);
  expect_refusal(run("calibrate", {"-o", "found.json"}), "nothing can be calibrated");
  EXPECT_FALSE(std::filesystem::exists(folder / "found.json"));
}

TEST_F(CalibrateLog, RefusesBadUsageAndLeavesOtherFilesAlone) {
  write_log(270);
  const auto before = read_file(folder / "regions.csv");
  expect_refusal(run("calibrate", {"-o", "regions.csv"}), "is not a calibration");
  EXPECT_EQ(read_file(folder / "regions.csv"), before);
  expect_refusal(run("calibrate", {"-o", "missing/found.json"}), "No such file");
  expect_refusal(run("calibrate", {"-o", ""}), "names no file");
  expect_refusal(run("calibrate", {"--device", "gpu0"}), "--device is for calibrating a live device");
  expect_refusal(run_wattline({"calibrate", folder / "log.csv"}), "it has no regions");
  expect_refusal(run_wattline({"calibrate", "--regions", folder / "regions.csv"}), "name the power log too");
}

TEST_F(CalibrateLog, AReportRefusesBadCalibrations) {
  write_log(270);
  const auto report_with = [&](const std::string& from, const std::string& to) {
    std::string text = version_1;
    text.replace(text.find(from), from.size(), to);
    return run("report", {"--calibration", folder.write("bad.json", text)});
  };
  expect_refusal(report_with("calibrate/1", "calibrate/2"), "from a newer wattline");
  expect_refusal(report_with("calibrate/1", "report/1"), "not a wattline calibration");
  expect_refusal(report_with("]}]}", ""), "cut short");
  expect_refusal(report_with("0.025", "-1"), "'window_s' is not a number");
  expect_refusal(report_with("0.025", "\"wide\""), "'window_s' is not a number");
  expect_refusal(report_with("\"channels\"", "\"other\""), "'channels' is not a list");
  expect_refusal(report_with("\"meters\"", R"("meters": [], "other")"), "holds no sensor's response");
  expect_refusal(run("report", {"--calibration", "missing.json"}), "No such file");
}

TEST(CalibrationFile, OfVersionOneOpens) {
  const Scratch folder;
  const Calibration calibration = read_calibration_file(folder.write("one.json", version_1));
  ASSERT_EQ(calibration.size(), 2U);
  EXPECT_EQ(calibration[0].device_name, "NVIDIA H100");
  EXPECT_TRUE(calibration[0].is_counter);
  EXPECT_EQ(calibration[0].response.window_s, 0);
  EXPECT_EQ(calibration[0].response.delay_s, -0.004);
  EXPECT_EQ(calibration[0].error.lag_s, 0.003);
  EXPECT_EQ(calibration[1].response.window_s, 0.025);
}

Json calibrated_board(const std::filesystem::path& folder) {
  return meter_in(json_of(run_wattline({"calibrate", folder / "nvidia-smi.csv", "--regions",
                                        folder / "regions.csv", "--utc-offset", "+01:00", "--json"})),
                  "gpu0");
}

TEST(CalibrateRealData, AnA100RefreshesEvery101Milliseconds) {
  const auto folder = real_data("metered/a100-square");
  if (!folder) GTEST_SKIP() << "there is no real data";
  EXPECT_NEAR(calibrated_board(*folder).at("update_period_s"), 0.101, 0.002);
}

TEST(CalibrateRealData, ALoadInStepWithTheSensorIsNotDecisive) {
  const auto folder = real_data("metered/rtx3090-square");
  if (!folder) GTEST_SKIP() << "there is no real data";
  EXPECT_NE(calibrated_board(*folder).at("verdict"), "decided");
}

}  // namespace
}  // namespace wattline::test
