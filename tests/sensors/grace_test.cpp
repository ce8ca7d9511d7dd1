#include "base/formatted.hpp"
#include "base/text.hpp"
#include "sensors/simulated_node.hpp"

namespace wattline::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::IsSupersetOf;
using ::testing::Not;
using ::testing::UnorderedElementsAre;

using Grace = SimulatedNode;

TEST_F(Grace, HwmonAloneGivesTheModuleWithItsRails) {
  add_grace_socket(0, true);
  root.write("sys/class/hwmon/hwmon1/device/power1_average_interval", "1000\n");
  discover();
  EXPECT_THAT(tree(), UnorderedElementsAre("module0", "grace0 < module0", "grace0/cpu < grace0",
                                           "grace0/sysio < grace0"));
  EXPECT_THAT(unmeasured(), IsEmpty());
  EXPECT_DOUBLE_EQ(value("module0", "hwmon:power.average"), 300);
  EXPECT_DOUBLE_EQ(value("grace0/cpu", "hwmon:power.average"), 60);
  EXPECT_EQ(channel("module0", "hwmon:power.average").model.window, second);
  EXPECT_EQ(channel("grace0", "hwmon:power.average").model.window, 50 * millisecond);
}

TEST_F(Grace, SocketsWithoutAGpuAreCountedAndReadApart) {
  add_grace_socket(1, false);
  add_grace_socket(0, false);
  discover();
  EXPECT_THAT(counted(), ElementsAre("grace0", "grace1"));
  EXPECT_NE(&sensor_of("grace0", "hwmon:power.average"), &sensor_of("grace1", "hwmon:power.average"));
}

TEST_F(Grace, TheFirmwaresFailureValueIsAFailure) {
  add_hwmon_rail("Grace Power Socket 0", 4'294'967.295);
  discover();
  EXPECT_THAT(sample("grace0", "hwmon:power.average").failure, HasSubstr("impossible"));
}

TEST_F(Grace, AnUnknownLabelIsNamedAndLeftOut) {
  add_hwmon_rail("Total Power in uW socket 0", 500);
  discover();
  EXPECT_THAT(counted(), ElementsAre("cpu-model"));
  EXPECT_THAT(absence("grace-hwmon"), HasSubstr("Total Power in uW socket 0"));
}

class GraceHopper : public NvidiaNode {
 protected:
  /// NVML lists the GPUs of these sockets, in this order.
  void set_gpus_of_sockets(const std::vector<int>& sockets) const {
    std::vector<std::string> gpus;
    gpus.reserve(sockets.size());
    for (const int socket : sockets) {
      gpus.push_back(formatted(R"({{"name": "NVIDIA GH200 120GB", "watts": 180, "module_watts": 300,
                                    "memory_watts": 30, "pci_bus": 1, "pci_domain": {}}})",
                               socket * 16 + 9));
    }
    set_nvidia_gpus("[" + join(gpus, ",") + "]");
  }

  void add_four_modules() {
    for (int socket = 0; socket < 4; ++socket) add_grace_socket(socket, true);
  }
};

TEST_F(GraceHopper, NvmlsCounterAndHwmonObserveOneModule) {
  add_grace_socket(0, true);
  set_gpus_of_sockets({0});
  discover();
  EXPECT_THAT(tree(), UnorderedElementsAre("module0", "grace0 < module0", "grace0/cpu < grace0",
                                           "grace0/sysio < grace0", "gpu0 < module0", "gpu0/memory < gpu0"));
  EXPECT_THAT(channels_of("module0"), UnorderedElementsAre("hwmon:power.average", "nvml:power.instant",
                                                           "nvml:power.average", "nvml:energy"));
  EXPECT_THAT(channels_of("gpu0"), Not(Contains("nvml:energy")));
  EXPECT_DOUBLE_EQ(value("module0", "nvml:power.instant"), 300);
  EXPECT_DOUBLE_EQ(value("gpu0", "nvml:power.instant"), 180);
}

TEST_F(GraceHopper, NvmlAloneStillCountsTheModule) {
  set_gpus_of_sockets({0, 1});
  discover();
  EXPECT_THAT(counted(), ElementsAre("module0", "module1"));
  EXPECT_THAT(unmeasured(), IsEmpty());
}

TEST_F(GraceHopper, GraceIsNotAddedToTheCounterWhenHwmonLacksTheModule) {
  add_grace_socket(0, false);
  set_nvidia_gpus(R"([{"name": "GH200 480GB"}])");
  discover();
  EXPECT_THAT(counted(), ElementsAre("module0"));
  EXPECT_THAT(channels_of("module0"), ElementsAre("nvml:energy"));
}

TEST_F(GraceHopper, FourGpusJoinTheirModulesInPciOrder) {
  add_four_modules();
  set_gpus_of_sockets({2, 0, 3, 1});
  discover();
  EXPECT_THAT(tree(), IsSupersetOf({"gpu0 < module2", "gpu1 < module0", "gpu2 < module3", "gpu3 < module1"}));
  EXPECT_THAT(counted(), ElementsAre("module0", "module1", "module2", "module3"));
}

TEST_F(GraceHopper, AJobWithOneOfFourGpusIsChargedForItsOwnModule) {
  add_four_modules();
  set_gpus_of_sockets({2});
  root.write("sys/bus/pci/devices/0029:01:00.0/numa_node", "2\n");
  discover();
  EXPECT_THAT(counted(), ElementsAre("module2"));
}

TEST_F(GraceHopper, AGpuOfUnknownSocketIsNotAddedToTheModules) {
  add_four_modules();
  set_gpus_of_sockets({2});
  discover();
  EXPECT_THAT(counted(), ElementsAre("module0", "module1", "module2", "module3"));
  EXPECT_THAT(channels_of("gpu0"), Not(Contains("nvml:energy")));
}

TEST_F(GraceHopper, ACardInASlotIsCountedBesideTheModule) {
  add_grace_socket(0, true);
  set_nvidia_gpus(R"([{"name": "NVIDIA L40S"}, {"name": "NVIDIA GH200 480GB", "module_watts": 300}])");
  discover();
  EXPECT_THAT(counted(), UnorderedElementsAre("module0", "gpu0"));
}

TEST_F(GraceHopper, TwoGpusOnOneModuleCountItOnce) {
  set_nvidia_gpus(R"([{"name": "NVIDIA GB200", "module_watts": 900, "pci_bus": 1},
                      {"name": "NVIDIA GB200", "module_watts": 900, "pci_bus": 2}])");
  for (const int bus : {1, 2})
    root.write(formatted("sys/bus/pci/devices/0000:0{}:00.0/numa_node", bus), "0\n");
  discover();
  EXPECT_THAT(counted(), ElementsAre("module0"));
  EXPECT_THAT(channels_of("module0"), ElementsAre("nvml:power.instant", "nvml:power.average"));
}

}  // namespace
}  // namespace wattline::test
