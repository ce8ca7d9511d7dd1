#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "../imported.hpp"
#include "archive_writer.hpp"
#include "support/scratch.hpp"

namespace wattline::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

class Otf2Metrics : public testing::Test {
 public:
  /// Ten seconds of a metric that starts at `first` and changes by `step` each second.
  void record(const MetricDeclaration& member, double first, double step = 0) {
    const auto sampler = writer.sampler(process);
    const auto metric = writer.instance(writer.metric({member}), sampler, node);
    for (int time = 0; time <= 10; ++time) writer.sample(sampler, time, metric, {first + step * time});
  }
  Recording read(const ImportOptions& options = {}) {
    return import_recordings(writer.finish(), options).at(0);
  }
  double total() { return report_of({writer.finish()}).at("energy_j"); }

  Scratch scratch;
  ArchiveWriter writer{scratch / "trace"};
  OTF2_SystemTreeNodeRef node = writer.node("n1");
  OTF2_LocationGroupRef process = writer.process(node);
};

TEST_F(Otf2Metrics, WellKnownNamesGiveTheUnit) {
  record({"A2rocm_smi:::energy_count:device=0"}, 1e14, 100e6);
  record({"A2rocm_smi:::power_average:device=0:sensor=0"}, 100e6);
  record({"amd_smi:::power_current:device=1"}, 100);
  record({"nvml:::Tesla_V100:device_2:power"}, 100e3);
  record({"nvml:::Tesla_V100:device_2:total_energy_consumption"}, 5, 100e3);
  record({"nvml:::Tesla_V100:device_2:power_management_limit", "mW"}, 300e3);
  record({"rapl:::PACKAGE_ENERGY:PACKAGE0"}, 0, 100e9);
  record({"rapl:::PP0_ENERGY:PACKAGE0"}, 0, 100e9);
  record({"x86_energy/DRAM0/E", "J", OTF2_METRIC_ACCUMULATED_LAST, -3}, 100e3);
  const Recording recording = read();
  EXPECT_THAT(meter_outline(recording),
              ElementsAre("package0", "package0/core<package0", "package0/dram", "gpu0", "gpu1", "gpu2"));
  EXPECT_EQ(recording.inventory.channels.size(), 8);
  for (const auto& channel : recording.inventory.channels)
    EXPECT_NEAR(joules(channel), 1000, 1e-6) << channel.name;
}

TEST_F(Otf2Metrics, PerfsRaplCountsAreScaled) {
  record({"rapl::RAPL_ENERGY_PKG:cpu=0"}, 0, 100 * 0x1p32);
  const Recording recording = read();
  EXPECT_THAT(meter_outline(recording), ElementsAre("package0"));
  EXPECT_NEAR(joules(recording.inventory.channels.at(0)), 1000, 1e-6);
}

TEST_F(Otf2Metrics, OtherNamesGoByUnitBaseExponentAndMode) {
  record({"a", "W", OTF2_METRIC_ABSOLUTE_POINT, -3}, 0, 1000);
  record({"b", "J", OTF2_METRIC_ACCUMULATED_START, -1, OTF2_BASE_BINARY}, 6, 2);
  record({"c", "W", OTF2_METRIC_ABSOLUTE_LAST}, 0, 1);
  record({"d", "W", OTF2_METRIC_ABSOLUTE_NEXT}, 0, 1);
  record({"e", "mJ", OTF2_METRIC_ACCUMULATED_LAST}, 0, 2000);
  std::map<std::string, double> found;
  for (const auto& channel : read().inventory.channels) found[channel.meter] = joules(channel);
  for (const auto& [name, expected] : {std::pair{"a", 50}, {"b", 10}, {"c", 55}, {"d", 45}, {"e", 20}}) {
    EXPECT_NEAR(found[name], expected, 1e-6) << name;
  }
}

TEST_F(Otf2Metrics, AUnitIsNeverGuessed) {
  record({"board_power"}, 100);
  writer.call(writer.thread(process), 0, 1, writer.region("main"));
  EXPECT_THAT(warning_codes(read()), UnorderedElementsAre("unknown-unit", "no-energy-metric"));
}

TEST_F(Otf2Metrics, AnImplausibleMeterIsNotCounted) {
  record({"amd_smi:::power_current:device=0"}, 100e6);
  EXPECT_THAT(read().inventory.meters.at(0).exclusion, HasSubstr("implausible"));
}

TEST_F(Otf2Metrics, UnknownOnesAreAddedOnlyWhereTheyDifferInANumber) {
  for (const auto* name : {"gpu0_power", "gpu1_power"}) record({name, "W", OTF2_METRIC_ABSOLUTE_POINT}, 100);
  record({"chip_power", "W", OTF2_METRIC_ABSOLUTE_POINT}, 150);
  const Recording recording = read();
  EXPECT_THAT(meter_outline(recording), ElementsAre("gpu0", "gpu1", "chip_power!"));
  EXPECT_THAT(warning_codes(recording), UnorderedElementsAre("assumed-meters", "metric-not-counted"));
}

TEST_F(Otf2Metrics, HwmonIsNotCountedAgainUnlessColumnChoosesIt) {
  record({"rocm_smi:::energy_count:device=0"}, 0, 100e6);
  record({"coretemp:::hwmon2:power1_input"}, 90e6);
  const auto anchor = writer.finish();
  EXPECT_NEAR(report_of({anchor}).at("energy_j"), 1000, 1e-6);
  EXPECT_NEAR(report_of({anchor, "--column", "power1_input"}).at("energy_j"), 900, 1e-6);
  EXPECT_THAT(error_of([&] { import_recordings(anchor, {.column = "watts"}); }), HasSubstr("energy_count"));
}

TEST_F(Otf2Metrics, HwmonThatFollowsAKnownMeterIsAFurtherChannelOfIt) {
  record({"rocm_smi:::current_socket_power:device=0"}, 100e6, 10e6);
  record({"rocm_smi:::current_socket_power:device=1"}, 102e6, 10e6);
  record({"coretemp:::hwmon2:power1_input"}, 102.5e6, 10e6);
  record({"coretemp:::hwmon3:power1_input"}, 99.5e6, 10e6);
  const auto anchor = writer.finish();
  const Recording recording = import_recordings(anchor, {}).at(0);
  EXPECT_THAT(meter_outline(recording), ElementsAre("gpu0", "gpu1"));
  EXPECT_EQ(recording.inventory.channels.at(1).meter, "gpu0");
  EXPECT_THAT(recording.inventory.channels.at(1).name, HasSubstr("hwmon3"));
  EXPECT_THAT(warning_codes(recording), testing::IsEmpty());
  EXPECT_NEAR(report_of({anchor}).at("energy_j"), 1500 + 1520, 1e-6);
}

TEST_F(Otf2Metrics, TheSameEnergyOrASecondLookalikeIsNoRepeat) {
  record({"rocm_smi:::current_socket_power:device=0"}, 100e6, 10e6);
  record({"coretemp:::hwmon2:power1_input"}, 100e6, 10e6);
  record({"coretemp:::hwmon3:power1_input"}, 101e6, 10e6);
  record({"falling", "W", OTF2_METRIC_ABSOLUTE_POINT}, 200, -10);
  EXPECT_THAT(meter_outline(read()),
              UnorderedElementsAre("gpu0", "coretemp:::hwmon3:power1_input!", "falling!"));
}

TEST_F(Otf2Metrics, CrayCountersContainTheRestAndBothDiesShareASensor) {
  for (const auto* name : {"craypm:energy", "craypm:cpu_energy", "craypm:accel0_energy"})
    record({name}, 0, 100);
  record({"rocm_smi:::energy_count:device=0"}, 0, 10e6);
  record({"rocm_smi:::energy_count:device=1"}, 0);
  writer.call(writer.stream(process, 1, "AMD Instinct MI250X"), 0, 1, writer.region("kernel"));
  const Recording recording = read();
  EXPECT_THAT(meter_outline(recording), ElementsAre("node", "cpu<node", "gpu0<node", "craypm:accel0_energy!",
                                                    "rocm_smi:::energy_count:device=1!"));
  EXPECT_EQ(recording.inventory.devices.at(0).meter, "gpu0");
}

TEST_F(Otf2Metrics, GraceRailsFormTheirTree) {
  record({"Module Power Socket 0", "W", OTF2_METRIC_ABSOLUTE_POINT}, 500);
  record({.name = "coretemp:::hwmon2:power1_average", .description = "Grace Power Socket 0"}, 100e6);
  record({"cpu_power_socket_0", "uW", OTF2_METRIC_ABSOLUTE_POINT}, 60e6);
  record({"nvml:::GH200:device_0:power"}, 300e3);
  const auto anchor = writer.finish();
  EXPECT_THAT(meter_outline(import_recordings(anchor, {}).at(0)),
              ElementsAre("module0", "socket0<module0", "socket0/cpu<socket0", "gpu0<module0"));
  EXPECT_NEAR(report_of({anchor}).at("energy_j"), 5000, 1e-6);
}

TEST_F(Otf2Metrics, AnApuCoversTheCpu) {
  record({"rocm_smi:::energy_count:device=0"}, 0, 100e6);
  record({"rapl:::PACKAGE_ENERGY:PACKAGE0"}, 0, 100e9);
  writer.call(writer.stream(process, 0, "AMD Instinct MI300A"), 0, 1, writer.region("kernel"));
  EXPECT_NEAR(total(), 1000, 1e-6);
}

TEST_F(Otf2Metrics, SynchronousOnesCountOncePerNode) {
  const auto metric =
      writer.metric({{"PAPI_TOT_INS"}, {"rapl:::PACKAGE_ENERGY:PACKAGE0"}, {"rapl:::DRAM_ENERGY:PACKAGE0"}});
  const auto wait = writer.region("MPI_Barrier", OTF2_PARADIGM_MPI);
  for (const auto rank : {process, writer.process(node), writer.process(writer.node("n2"))}) {
    const auto thread = writer.thread(rank);
    writer.sample(thread, 0, metric, {0, 0, 0});
    writer.enter(thread, 0, wait);
    writer.sample(thread, 2, metric, {7, 200e9, 20e9});
    writer.leave(thread, 2, wait);
  }
  const auto report = report_of({writer.finish()});
  EXPECT_NEAR(report.at("energy_j"), 440, 1e-6);
  EXPECT_NEAR(report.at("ranks").at(1).at("mpi_energy_j"), 110, 1e-6);
  EXPECT_EQ(report.at("ranks").at(2).at("node"), "n2");
}

TEST_F(Otf2Metrics, OnesReadAtEveryEventAreThinnedWithoutLoss) {
  const auto metric = writer.metric({{"rapl:::PACKAGE_ENERGY:PACKAGE0"}});
  const auto thread = writer.thread(process);
  for (int tick = 0; tick <= 100; ++tick) {
    for (int repeat = 0; repeat < 500; ++repeat)
      writer.sample(thread, tick * 1e-3 + repeat * 2e-6, metric, {tick * 1e8});
  }
  const Channel channel = read().inventory.channels.at(0);
  EXPECT_LT(channel.readings.size(), 500);
  EXPECT_NEAR(joules(channel), 10, 1e-9);
}

TEST_F(Otf2Metrics, ADeviceWithoutAMetricIsNamed) {
  record({"rapl:::PACKAGE_ENERGY:PACKAGE0"}, 0, 100e9);
  writer.call(writer.stream(process, 0, "NVIDIA A100"), 0, 1, writer.region("kernel"));
  EXPECT_THAT(warning_codes(read()), Contains("unmetered-device"));
}

}  // namespace
}  // namespace wattline::test
