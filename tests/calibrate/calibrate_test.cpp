#include "analysis/calibrate/calibrate.hpp"

#include <gmock/gmock.h>

#include "load/waves.hpp"
#include "simulator/simulated_recording.hpp"

namespace wattline::test {
namespace {

using simulator::SensorOptions;
using simulator::Workload;
using ::testing::Contains;
using ::testing::Field;

Workload workload_of(const std::vector<Wave>& waves, double busy_w = 270) {
  Workload workload{.kernels = 1, .seconds = 1, .idle_w = 70};
  for (const Wave& wave : waves) {
    const double start = workload.seconds + to_seconds(wave.rest);
    workload.seconds = start + to_seconds(wave.burst);
    workload.launches.push_back({0, start, workload.seconds, busy_w});
  }
  workload.seconds += 1;
  return workload;
}

Workload live_waves(double busy_w = 270) {
  return workload_of(plan_waves(45 * second), busy_w);
}

/// The sensor watches `real`, and the regions tell of `claimed`.
CalibrationResult calibrated(const Workload& real, const Workload& claimed, const SensorOptions& sensor) {
  simulator::Random random(7);
  return calibrate_node(
      simulated_recording(claimed, simulate_sensor(real, sensor, random), sensor.is_counter));
}

CalibrationResult calibrated(const Workload& workload, const SensorOptions& sensor) {
  return calibrated(workload, workload, sensor);
}

const CalibratedChannel& only_channel(const CalibrationResult& result) {
  return result.meters.at(0).channels.at(0);
}

auto has_code(const char* code) {
  return Contains(Field(&Warning::code, code));
}

class LiveWaves : public ::testing::TestWithParam<SensorOptions> {};

TEST_P(LiveWaves, IdentifyTheSensor) {
  SensorOptions sensor = GetParam();
  sensor.poll_s = 0.002;
  sensor.poll_jitter_s = 0.0003;
  const CalibrationResult result = calibrated(live_waves(), sensor);
  const CalibratedChannel& channel = only_channel(result);
  EXPECT_EQ(channel.verdict, CalibrationVerdict::decided) << result.warnings.front().message;
  EXPECT_EQ(channel.period_basis, PeriodBasis::measured);
  EXPECT_NEAR(channel.found.update_period_s, sensor.period_s, sensor.period_s / 100);

  const SensorResponse& found = channel.found.response;
  const double tolerance = 0.003 + 0.03 * (sensor.window_s + sensor.lag_s);
  EXPECT_NEAR(found.window_s, sensor.window_s, tolerance);
  EXPECT_NEAR(found.lag_s, sensor.lag_s, tolerance);
  EXPECT_NEAR(found.delay_s, sensor.delay_s, tolerance);
}

INSTANTIATE_TEST_SUITE_P(
    Sensors, LiveWaves,
    ::testing::Values(
        SensorOptions{.window_s = 0.025, .delay_s = 0.03}, SensorOptions{.window_s = 0.010, .delay_s = 0.15},
        SensorOptions{.window_s = 0.1, .lag_s = 0.02}, SensorOptions{.window_s = 1, .delay_s = 0.05},
        SensorOptions{.window_s = 0.025, .lag_s = 1}, SensorOptions{.window_s = 0.025, .delay_s = 1},
        SensorOptions{.period_s = 0.01, .window_s = 0.01, .delay_s = 0.01},
        SensorOptions{.period_s = 0.01, .window_s = 1},
        SensorOptions{.period_s = 0.02, .window_s = 0.01, .delay_s = 0.005},
        SensorOptions{.period_s = 0.015, .window_s = 0.015, .lag_s = 0.2},
        SensorOptions{.is_counter = true, .window_s = 0, .delay_s = 0.04}));

TEST(Calibrate, ShowsACountersWindowAsItsPeriod) {
  const CalibrationResult result = calibrated(live_waves(), {.is_counter = true, .window_s = 0});
  EXPECT_EQ(only_channel(result).found.response.window_s, 0);
  EXPECT_NEAR(only_channel(result).response().value_or(SensorResponse{}).window_s, 0.1, 0.001);
}

TEST(Calibrate, SlowReadsGiveOnlyABoundOnThePeriod) {
  const CalibrationResult result =
      calibrated(live_waves(), {.period_s = 0.02, .window_s = 0.01, .poll_s = 0.1});
  EXPECT_EQ(only_channel(result).period_basis, PeriodBasis::upper_bound);
  EXPECT_EQ(only_channel(result).verdict, CalibrationVerdict::rough);
  EXPECT_THAT(result.warnings, has_code("period-upper-bound"));
}

TEST(Calibrate, FindsTheDelayOfACounterThatOutrunsItsReads) {
  const CalibrationResult result = calibrated(live_waves(), {.is_counter = true,
                                                             .period_s = 0.001,
                                                             .window_s = 0,
                                                             .delay_s = 0.02,
                                                             .quantum = 1e-4,
                                                             .poll_s = 0.002,
                                                             .poll_jitter_s = 0.0001});
  EXPECT_EQ(only_channel(result).period_basis, PeriodBasis::upper_bound);
  EXPECT_NEAR(only_channel(result).response().value_or(SensorResponse{}).centre_s(), 0.0215, 0.002);
}

TEST(Calibrate, ALoadThatMovesNothingDecidesNothing) {
  const CalibrationResult quiet = calibrated(live_waves(70), {.noise_w = 0.1});
  EXPECT_FALSE(quiet.has_response());
  EXPECT_THAT(quiet.warnings, has_code("load-not-seen"));
  const CalibrationResult noisy = calibrated(live_waves(70), {.noise_w = 5});
  EXPECT_FALSE(noisy.has_response());
  EXPECT_THAT(noisy.warnings, has_code("poor-fit"));
}

TEST(Calibrate, RegionsOfAnotherRunDecideNothing) {
  std::vector<Wave> reversed = plan_waves(45 * second);
  std::ranges::reverse(reversed);
  EXPECT_FALSE(calibrated(live_waves(), workload_of(reversed), {}).has_response());
}

TEST(Calibrate, ASingleStepIsRough) {
  const CalibrationResult result = calibrated(workload_of({{2 * second, 3 * second}}), {});
  EXPECT_EQ(only_channel(result).verdict, CalibrationVerdict::rough);
  EXPECT_THAT(result.warnings, has_code("response-uncertain"));
}

TEST(Calibrate, AFewReadingsDecideNothing) {
  const CalibrationResult result = calibrated(workload_of({{0, 300 * millisecond}}), {});
  EXPECT_FALSE(result.has_response());
  EXPECT_THAT(result.warnings, has_code("too-few-readings"));
}

}  // namespace
}  // namespace wattline::test
