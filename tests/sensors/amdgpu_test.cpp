#include "base/files.hpp"
#include "base/formatted.hpp"
#include "sensors/gpu_metrics_tables.hpp"
#include "sensors/simulated_node.hpp"

namespace wattline::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::UnorderedElementsAre;

class Amd : public SimulatedNode {
 protected:
  std::string add_mi250_die(int number, int bus, bool reports) const {
    std::string folder = add_amd_card(number, formatted("0000:{:02x}:00.0", bus), "0x740c",
                                      gpu_metrics_table(3, reports ? TableValues{} : TableValues{0, 0}));
    if (reports) root.write(folder + "hwmon/hwmon4/power1_average", "300000000\n");
    return folder;
  }

  void add_compute_node(int number, int bus, int partition) const {
    root.write(formatted("sys/class/kfd/kfd/topology/nodes/{}/properties", number),
               formatted("simd_count {}\nlocation_id {}\ndomain 0\nunique_id 18000000000000000{:03}\n",
                         bus > 0 ? 152 : 0, bus * 256 + partition, number));
  }

  std::vector<std::string> meters_of_devices() const {
    std::vector<std::string> meters;
    meters.reserve(node.inventory.devices.size());
    for (const Device& device : node.inventory.devices) meters.push_back(device.meter);
    return meters;
  }
};

TEST_F(Amd, TheAccumulatorCountsInTwoToTheMinusSixteenJoules) {
  const std::string folder = add_amd_card(1, "", "", gpu_metrics_table(7, {65'536'000, 412}));
  root.write(folder + "hwmon/hwmon3/power1_input", "410000000\n");
  root.write(folder + "hwmon/hwmon3/power1_cap", "750000000\n");
  root.write("sys/class/drm/card1-DP-1/device/vendor", "0x1002\n");
  root.write("sys/class/drm/card0/device/vendor", "0x1a03\n");
  discover();
  EXPECT_THAT(tree(), ElementsAre("gpu0"));
  EXPECT_DOUBLE_EQ(value("gpu0", "gpu_metrics:energy"), 1000);
  EXPECT_DOUBLE_EQ(value("gpu0", "gpu_metrics:power"), 412);
  EXPECT_DOUBLE_EQ(value("gpu0", "hwmon:power.instant"), 410);
  EXPECT_DOUBLE_EQ(value("gpu0", "gpu_metrics:clock.graphics"), 2.1e9);
  EXPECT_EQ(meter("gpu0").properties.at("power_cap_w"), "750");

  root.write(folder + "gpu_metrics", gpu_metrics_table(7).substr(0, 100));
  EXPECT_THAT(sample("gpu0", "gpu_metrics:energy").failure, HasSubstr("cut short"));
}

TEST_F(Amd, ARisingResidencyIsAThrottleReason) {
  const std::string folder = add_amd_card(0, "", "", gpu_metrics_table(9));
  discover();
  EXPECT_EQ(sample("gpu0", "gpu_metrics:throttle").raw, 0);
  root.write(folder + "gpu_metrics", gpu_metrics_table(9, {.power_residency = 9}));
  EXPECT_EQ(sample("gpu0", "gpu_metrics:throttle").raw, throttle_reason::power_cap);
}

TEST_F(Amd, BothDiesOfAnMi250ShareOneMeterWhateverTheirCardNumbers) {
  add_mi250_die(0, 0xc9, true);
  add_mi250_die(1, 0xc6, false);
  add_mi250_die(2, 0xce, false);
  add_mi250_die(3, 0xc1, true);
  discover();
  EXPECT_THAT(counted(), ElementsAre("gpu0", "gpu1"));
  EXPECT_THAT(meters_of_devices(), ElementsAre("gpu0", "gpu0", "gpu1", "gpu1"));
  options.environment = {{"ROCR_VISIBLE_DEVICES", "3"}};
  discover();
  EXPECT_THAT(counted(), ElementsAre("gpu1"));
}

TEST_F(Amd, SerialNumbersPairDiesThatAreNotNeighbours) {
  root.write(add_mi250_die(0, 0x11, false) + "serial_number", "B\n");
  root.write(add_mi250_die(1, 0x12, true) + "serial_number", "A\n");
  root.write(add_mi250_die(2, 0x13, true) + "serial_number", "B\n");
  root.write(add_mi250_die(3, 0x14, false) + "serial_number", "A\n");
  options.environment = {{"HIP_VISIBLE_DEVICES", "0"}};
  discover();
  EXPECT_THAT(counted(), ElementsAre("gpu1"));
}

TEST_F(Amd, AnMi300aIsAnApuAndRaplIsNotAddedToIt) {
  add_amd_card(0, "0000:01:00.0", "0x74a0", gpu_metrics_table(5));
  add_amd_card(1, "0001:01:00.0", "0x74a0", gpu_metrics_table(5));
  add_rapl_zone("intel-rapl:0", "package-0");
  add_rapl_zone("intel-rapl:0:0", "core");
  discover();
  EXPECT_THAT(counted(), ElementsAre("apu0", "apu1"));
  EXPECT_EQ(meter("apu0").kind, MeterKind::apu);
  EXPECT_THAT(unmeasured(), IsEmpty());
  options.environment = {{"ROCR_VISIBLE_DEVICES", ""}};
  discover();
  EXPECT_THAT(counted(), ElementsAre("package0"));
}

TEST_F(Amd, PartitionsThatRepeatTheirCardCountOnce) {
  for (int partition = 0; partition < 3; ++partition) {
    add_amd_card(partition, formatted("0000:05:00.{}", partition), "0x74a1", gpu_metrics_table(6));
  }
  options.environment = {{"ROCR_VISIBLE_DEVICES", "2"}};
  discover();
  EXPECT_THAT(counted(), ElementsAre("gpu0"));
  EXPECT_THAT(meters_of_devices(), ElementsAre("gpu0", "gpu0", "gpu0"));
}

TEST_F(Amd, TheComputeTopologyGivesPartitionsTheirOrderAndWhatTheJobMayOpen) {
  for (const int bus : {1, 2, 3})
    add_amd_card(bus * 8, formatted("0000:0{}:00.0", bus), "0x74a1", gpu_metrics_table(8));
  root.write("sys/class/drm/card9/device/uevent", "MODALIAS=platform:amdgpu_xcp_0\n");
  add_compute_node(0, 0, 0);
  add_compute_node(8, 3, 0);
  add_compute_node(9, 3, 1);
  add_compute_node(10, 2, 0);
  discover();
  EXPECT_THAT(counted(), ElementsAre("gpu1", "gpu2"));
  EXPECT_EQ(meter("gpu0").exclusion, "not open to this job");
  options.environment = {{"ROCR_VISIBLE_DEVICES", "1"}};
  discover();
  EXPECT_THAT(counted(), ElementsAre("gpu2"));
  options.environment = {{"ROCR_VISIBLE_DEVICES", formatted("GPU-{:x}", 18000000000000000010ULL)}};
  discover();
  EXPECT_THAT(counted(), ElementsAre("gpu1"));
}

TEST_F(Amd, ACardWithoutASensorIsReportedAsUnmeasured) {
  add_rapl_zone("intel-rapl:0", "package-0");
  add_amd_card(0, "0000:05:00.0", "0x74b5", "");
  discover();
  EXPECT_THAT(tree(), ElementsAre("package0"));
  EXPECT_THAT(unmeasured(), ElementsAre("amdgpu"));
}

TEST_F(Amd, RealRadeonTablesGivePowerButNoCounter) {
  int number = 0;
  for (const char* file : {"v1.3-1.bin", "v1.3-2.bin", "v1.3-3.bin", "v1.3-4.bin"}) {
    const auto path = real_data(std::string("sysfs/gpu_metrics/") + file);
    if (!path) GTEST_SKIP() << "WATTLINE_TEST_DATA has no " << file;
    add_amd_card(number++, "", "", *read_file(*path));
  }
  discover();
  number = 0;
  for (const auto& [watts, hotspot] : {std::pair{36, 59}, {1, 54}, {32, 31}, {49, 52}}) {
    const std::string id = formatted("gpu{}", number++);
    EXPECT_THAT(channels_of(id), Not(Contains("gpu_metrics:energy")));
    EXPECT_DOUBLE_EQ(value(id, "gpu_metrics:power"), watts);
    EXPECT_DOUBLE_EQ(value(id, "gpu_metrics:temperature.hotspot"), hotspot);
  }
  EXPECT_EQ(sample("gpu1", "gpu_metrics:throttle").raw, throttle_reason::hardware_thermal);
}

TEST_F(Amd, RealIntegratedGraphicsFallBackToHwmonAndYieldToRapl) {
  for (const char* file : {"v2.1-0.bin", "v3.0-5.bin"}) {
    const auto path = real_data(std::string("sysfs/gpu_metrics/") + file);
    if (!path) GTEST_SKIP() << "WATTLINE_TEST_DATA has no " << file;
    root.write(add_amd_card(0, "", "", *read_file(*path)) + "hwmon/hwmon1/power1_input", "9000000\n");
    discover();
    EXPECT_THAT(channels_of("apu0"), ElementsAre("hwmon:power.instant"));
    EXPECT_THAT(absence("amdgpu"), HasSubstr("unknown layout"));
  }
  add_rapl_zone("intel-rapl:0", "package-0");
  discover();
  EXPECT_THAT(counted(), UnorderedElementsAre("package0"));
}

TEST_F(Amd, HwmonIsInEveryReadWhileTheCounterIsStuck) {
  const std::string card = add_amd_card(0, "0000:05:00.0", "0x74a1", gpu_metrics_table(8));
  root.write(card + "hwmon/hwmon0/power1_input", "300000000\n");
  discover();
  Sensor& sensor = sensor_of("gpu0", "hwmon:power.instant");
  std::vector<Sample> samples;
  for (int read = 0; read < 5; ++read) sensor.read(samples);
  EXPECT_EQ(std::ranges::count(samples, index_of("gpu0", "hwmon:power.instant"), &Sample::channel), 5);
}

}  // namespace
}  // namespace wattline::test
