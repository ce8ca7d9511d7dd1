#include "base/formatted.hpp"
#include "sensors/gpu_metrics_tables.hpp"
#include "sensors/simulated_node.hpp"

namespace wattline::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::IsSupersetOf;
using ::testing::UnorderedElementsAre;

class Cray : public SimulatedNode {
 protected:
  Cray() {
    for (const char* part : {"", "cpu_", "memory_", "accel0_", "accel1_", "capped_", "overshoot_"}) {
      set_cray_part(part, 123456, 640);
    }
    root.write("sys/cray/pm_counters/freshness", "99\n");
    root.write("sys/devices/system/cpu/online", "0-127\n");
  }

  void add_two_cards(const std::string& device_id) const {
    add_amd_card(0, "0000:d1:00.0", device_id, gpu_metrics_table(5));
    add_amd_card(1, "0000:c1:00.0", device_id, gpu_metrics_table(5));
  }
};

TEST_F(Cray, TheNodeContainsItsParts) {
  root.write("sys/cray/pm_counters/power_cap", "0 W\n");
  root.write("sys/cray/pm_counters/accel1_power_cap", "500 W\n");
  discover();
  EXPECT_THAT(tree(), ElementsAre("node", "cpu < node", "memory < node", "accel0 < node", "accel1 < node"));
  EXPECT_THAT(unmeasured(), IsEmpty());
  EXPECT_DOUBLE_EQ(value("node", "cray:energy"), 123456);
  EXPECT_DOUBLE_EQ(value("accel1", "cray:power"), 640);
  EXPECT_EQ(channel("node", "cray:energy").model.update_period, 100 * millisecond);
  EXPECT_EQ(meter("accel1").properties.at("power_cap_w"), "500");
  EXPECT_THAT(meter("node").properties, IsEmpty());
}

TEST_F(Cray, RaplAndGpusGoBelowTheMatchingParts) {
  add_rapl_zone("intel-rapl:0", "package-0");
  add_rapl_zone("intel-rapl:0:0", "dram");
  add_two_cards("0x74a1");
  discover();
  EXPECT_THAT(tree(), IsSupersetOf({"package0 < cpu", "dram0 < memory", "gpu0 < accel0", "gpu1 < accel1"}));
  EXPECT_THAT(counted(), ElementsAre("node"));
}

TEST_F(Cray, AcceleratorsThatCannotBeMatchedToCardsLeaveTheTree) {
  add_amd_card(0, "0000:d1:00.0", "0x74a1", gpu_metrics_table(5));
  discover();
  EXPECT_THAT(tree(), IsSupersetOf({"gpu0 < node", "accel0", "accel1"}));
  EXPECT_THAT(counted(), ElementsAre("node"));
}

TEST_F(Cray, AJobWithOneCardIsChargedForNeitherTheNodeNorTheOtherCard) {
  add_two_cards("0x74a1");
  options.environment = {{"ROCR_VISIBLE_DEVICES", "1"}};
  discover();
  EXPECT_THAT(counted(), UnorderedElementsAre("cpu", "memory", "gpu1"));
}

TEST_F(Cray, TheNodeIsNotCountedForAJobWithPartOfIt) {
  options.environment = {{"SLURM_JOB_CPUS_PER_NODE", "32"}, {"SLURM_CPUS_ON_NODE", "32"}};
  discover();
  EXPECT_EQ(meter("node").exclusion, "the job has 32 of the node's 128 CPUs");
  EXPECT_THAT(counted(), UnorderedElementsAre("cpu", "memory", "accel0", "accel1"));
}

TEST_F(Cray, ReservedCoresAndSmallStepsDoNotMakeANodeShared) {
  options.environment = {{"SLURM_JOB_CPUS_PER_NODE", "112(x4)"}, {"SLURM_CPUS_ON_NODE", "8"}};
  discover();
  EXPECT_THAT(counted(), ElementsAre("node"));
}

TEST_F(Cray, ApusAreNotAddedToTheCpuPartsOfASharedNode) {
  add_two_cards("0x74a0");
  add_rapl_zone("intel-rapl:0", "package-0");
  options.environment = {{"SLURM_CPUS_ON_NODE", "32"}};
  discover();
  EXPECT_THAT(counted(), UnorderedElementsAre("accel0", "accel1"));
  EXPECT_THAT(tree(), IsSupersetOf({"apu0 < accel0", "package0", "cpu"}));
}

TEST_F(Cray, GraceModulesReplaceThePartsThatTheyOverlap) {
  add_grace_socket(0, true);
  add_grace_socket(1, true);
  discover();
  EXPECT_THAT(counted(), ElementsAre("node"));
  options.environment = {{"SLURM_CPUS_ON_NODE", "32"}};
  discover();
  EXPECT_THAT(counted(), ElementsAre("module0", "module1"));
}

}  // namespace
}  // namespace wattline::test
