#include "analysis/node_builder.hpp"

namespace wattline::test {
namespace {

using testing::Contains;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pair;
using testing::UnorderedElementsAre;

std::vector<std::string> counted(const Report& report) {
  std::vector<std::string> ids;
  for (const MeterRow& row : report.meters) {
    if (row.counted) ids.push_back(row.id);
  }
  return ids;
}

TEST(MeterTree, PackagesAndMemoryCountButNotCoresOrThePlatform) {
  NodeBuilder node;
  node.steady("psys", 300, MeterKind::platform);
  node.steady("core", 60, MeterKind::core, "package");
  node.steady("package", 100);
  node.steady("dram", 20, MeterKind::dram);
  const Report report = node.report();
  EXPECT_THAT(counted(report), ElementsAre("package", "dram"));
  EXPECT_THAT(report.energy_j, about(1200));
  EXPECT_THAT(meter(report, "psys").energy_j, about(3000));
  EXPECT_THAT(meter(report, "package/rest").energy_j, about(400));
}

TEST(MeterTree, ARegionIsSplitOverTheLeavesOfAGraceHopperModule) {
  NodeBuilder node;
  node.steady("module", 500, MeterKind::module);
  node.steady("grace", 120, MeterKind::socket, "module");
  node.steady("cpu", 80, MeterKind::cpu, "grace");
  node.steady("sysio", 5, MeterKind::sysio, "grace");
  node.steady("gpu", 350, MeterKind::gpu, "module");
  node.span(node.lane(), "solve", 1, 3);
  const RegionRow solve = region(node.report(), "solve");
  const auto joules = [](const char* id, double value) { return Pair(id, DoubleNear(value, 1e-6)); };
  EXPECT_THAT(solve.by_meter,
              UnorderedElementsAre(joules("cpu", 160), joules("sysio", 10), joules("grace/rest", 70),
                                   joules("gpu", 700), joules("module/rest", 60)));
  EXPECT_THAT(solve.subtotals, UnorderedElementsAre(joules("grace", 240), joules("module", 1000)));
}

TEST(MeterTree, AnotherJobsGpuIsLeftOutWithAllThatContainsIt) {
  NodeBuilder node;
  node.steady("node", 1000, MeterKind::node);
  node.steady("cpu", 100, MeterKind::cpu, "node");
  node.steady("gpu0", 300, MeterKind::gpu, "node");
  node.steady("gpu1", 400, MeterKind::gpu, "node").exclusion = "not visible";
  node.steady("gpu1/memory", 40, MeterKind::gpu_memory, "gpu1");
  EXPECT_THAT(counted(node.report()), ElementsAre("cpu", "gpu0"));
}

TEST(MeterTree, ThePartsOfASharedOrSilentMeterCountInItsPlace) {
  NodeBuilder node;
  node.steady("node", 1000, MeterKind::node).exclusion = "shared";
  node.meter("module", MeterKind::module, "node");
  node.steady("gpu", 300, MeterKind::gpu, "module");
  EXPECT_THAT(counted(node.report()), ElementsAre("gpu"));
}

TEST(MeterTree, ADeadTreeIsUnknownAndNotZero) {
  NodeBuilder node;
  node.steady("package", 0);
  node.steady("core", 0, MeterKind::core, "package");
  EXPECT_EQ(node.report().energy_j, std::nullopt);
}

TEST(MeterTree, MirrorsAreFoundFromTheirValues) {
  NodeBuilder node;
  const auto die = [&](const std::string& id, double offset) {
    node.meter(id).may_mirror = "die0";
    node.sampled(id, Quantity::energy, [=](double t) { return std::fmod(offset + 100 * t, 300); })
        .wrap_range = 300;
  };
  die("die0", 0);
  die("read-just-after", 0.01);
  die("same-power-own-counter", 50);
  const Report report = node.report();
  EXPECT_THAT(counted(report), ElementsAre("die0", "same-power-own-counter"));
  EXPECT_EQ(meter(report, "read-just-after").left_out_because, "repeats die0");
}

TEST(MeterTree, PartsThatExceedTheirWholeAreFlaggedAndNeverMakeUnattributedNegative) {
  NodeBuilder node;
  node.steady("module", 100, MeterKind::module);
  node.steady("gpu", 110, MeterKind::gpu, "module");
  node.span(node.lane({.device = "gpu"}), "kernel", 0, 10);
  const Report report = node.report();
  EXPECT_THAT(codes(report), Contains("negative-rest"));
  EXPECT_THAT(report.unattributed_j, about(0));
  EXPECT_NEAR(region(report, "kernel").exclusive_j, 1000, 1e-6);
}

TEST(MeterTree, ACycleOfParentsCountsOnce) {
  NodeBuilder node;
  node.steady("a", 10, MeterKind::package, "b");
  node.steady("b", 10, MeterKind::package, "a");
  EXPECT_THAT(node.report().energy_j, about(100));
}

TEST(MeterTree, ModelledEnergyIsNeverAddedToMeasured) {
  NodeBuilder modelled;
  modelled.steady("model", 7, MeterKind::cpu).origin = Origin::modelled;
  modelled.span(modelled.lane(), "step", 0, 10);
  EXPECT_EQ(modelled.report().origin, Origin::modelled);

  NodeBuilder mixed = modelled;
  mixed.steady("gpu", 100, MeterKind::gpu);
  EXPECT_THAT(mixed.report().energy_j, about(1000));

  ReportMerger merger;
  merger.add(modelled.node_report());
  merger.add(mixed.node_report());
  const Report both = std::move(merger).finish();
  EXPECT_EQ(both.origin, Origin::measured);
  EXPECT_THAT(both.energy_j, about(1000));
  EXPECT_THAT(counted(both), ElementsAre("gpu"));
  EXPECT_EQ(region(both, "step").calls, 2);
  EXPECT_EQ(region(both, "step").verdict(), Verdict::unresolved);
  EXPECT_THAT(codes(both), Contains("mixed-origins"));
}

}  // namespace
}  // namespace wattline::test
