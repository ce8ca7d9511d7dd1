#include "analysis/node_builder.hpp"

namespace wattline::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;

class Attribution : public testing::Test, public NodeBuilder {
 protected:
  Attribution() { steady("cpu", 100); }
};

TEST_F(Attribution, NestedRegionsSplitIntoInclusiveAndExclusive) {
  const LaneIndex thread = lane();
  span(thread, "outer", 1, 9);
  span(thread, "inner", 2, 3);
  span(thread, "inner", 4, 6);
  const Report result = report();
  EXPECT_THAT(region(result, "outer").energy_j, about(800));
  EXPECT_NEAR(region(result, "outer").exclusive_j, 500, 1e-6);
  EXPECT_EQ(region(result, "inner").calls, 2);
  EXPECT_THAT(region(result, "inner").mean_power_w(), about(100));
  EXPECT_THAT(result.unattributed_j, about(200));
  EXPECT_THAT(codes(result), IsEmpty());
}

TEST_F(Attribution, ConcurrentThreadsShareEqually) {
  span(lane(), "a", 0, 4);
  span(lane(), "b", 2, 6);
  EXPECT_THAT(region(report(), "a").energy_j, about(300));
  EXPECT_THAT(region(report(), "b").energy_j, about(300));
}

TEST_F(Attribution, RecursionCountsItsTimeAndEnergyOnceAtAnyDepth) {
  const LaneIndex thread = lane();
  for (int depth = 0; depth < 40; ++depth)
    span(thread, "wrapper" + std::to_string(depth), depth * 0.01, 10 - depth * 0.01);
  for (int depth = 0; depth < 3; ++depth) span(thread, "recurse", 1 + depth, 9 - depth);
  const RegionRow recurse = region(report(), "recurse");
  EXPECT_EQ(recurse.calls, 3);
  EXPECT_NEAR(recurse.time_s, 8, 1e-9);
  EXPECT_THAT(recurse.energy_j, about(800));
}

TEST_F(Attribution, UnmatchedMarksAreWarnings) {
  const LaneIndex thread = lane();
  mark(thread, EventType::end, "never-begun", 0.5);
  span(thread, "outer", 1, 3);
  mark(thread, EventType::begin, "forgotten", 2);
  mark(thread, EventType::begin, "thread-died", 4);
  events.push_back({5 * second, thread, 0, EventType::lane_end});
  mark(lane(), EventType::begin, "killed", 7);
  const Report result = report();
  EXPECT_THAT(codes(result), ElementsAre("unmatched-begin", "unmatched-end"));
  EXPECT_EQ(result.regions.size(), 4);
  EXPECT_THAT(region(result, "forgotten").energy_j, about(100));
  EXPECT_THAT(region(result, "thread-died").energy_j, about(100));
  EXPECT_THAT(region(result, "killed").energy_j, about(300));
}

TEST_F(Attribution, WithoutAKernelTraceAThreadTakesTheGpusItSees) {
  steady("gpu0", 200, MeterKind::gpu);
  steady("gpu1", 400, MeterKind::gpu);
  span(lane({.rank = 1, .visible_devices = {{"gpu1"}}}), "second", 0, 2);
  span(lane({.rank = 0, .visible_devices = {{"gpu0"}}}), "first", 0, 2);
  const Report result = report();
  EXPECT_THAT(region(result, "first").energy_j, about(100 + 400));
  EXPECT_THAT(region(result, "second").energy_j, about(100 + 800));
  ASSERT_EQ(result.ranks.size(), 2);
  EXPECT_THAT(result.ranks[0].energy_j, about(500));
}

TEST_F(Attribution, AKernelTakesItsOwnDeviceAndCountsForTheRegionThatLaunchedIt) {
  steady("gpu0", 200, MeterKind::gpu);
  steady("gpu1", 400, MeterKind::gpu);
  const LaneIndex thread = lane({.kernels_traced = true});
  const LaneIndex stream = lane({.device = "gpu1"});
  span(thread, "main", 0, 10);
  span(thread, "launcher", 1, 2);
  mark(thread, EventType::begin, "call", 1.5);
  events.push_back({1500 * millisecond, thread, 7, EventType::launch});
  mark(thread, EventType::end, "call", 1.5001);
  events.push_back({5 * second, stream, 7, EventType::launched_by});
  span(stream, "kernel", 5, 8);
  const Report result = report();
  EXPECT_THAT(region(result, "kernel").energy_j, about(1200));
  EXPECT_THAT(region(result, "launcher").energy_j, about(100 + 1200));
  EXPECT_NEAR(region(result, "launcher").exclusive_j, 99.99, 1e-6);
  EXPECT_THAT(region(result, "launcher").mean_power_w(), about(100));
  EXPECT_EQ(region(result, "call").verdict(), Verdict::measured);
  EXPECT_THAT(region(result, "main").mean_power_w(), about(220));
  EXPECT_THAT(region(result, "main").energy_j, about(1000 + 1200));
  EXPECT_THAT(result.unattributed_j, about(2000 + 2800));
}

TEST_F(Attribution, ALaunchedLanePassesOnWhatLaunchedIt) {
  steady("gpu", 200, MeterKind::gpu);
  const LaneIndex thread = lane({.kernels_traced = true});
  const LaneIndex helper = lane({.kernels_traced = true});
  const LaneIndex stream = lane({.device = "gpu"});
  span(thread, "epoch", 0, 10);
  events.push_back({second, thread, 1, EventType::launch});
  events.push_back({second, helper, 1, EventType::launched_by});
  span(helper, "overlap", 1, 5);
  events.push_back({2 * second, helper, 2, EventType::launch});
  events.push_back({2 * second, stream, 2, EventType::launched_by});
  span(stream, "kernel", 2, 3);
  EXPECT_THAT(region(report(), "epoch").energy_j, about(1000 + 200));
}

TEST_F(Attribution, AnApuGoesToItsKernelsAndOtherwiseToThreads) {
  steady("apu", 300, MeterKind::apu);
  span(lane({.kernels_traced = true}), "host", 0, 10);
  span(lane({.device = "apu"}), "kernel", 2, 6);
  EXPECT_THAT(region(report(), "kernel").energy_j, about(1200));
  EXPECT_NEAR(region(report(), "host").exclusive_j, 1000 + 1800, 1e-6);
}

TEST_F(Attribution, AKernelOnAnUnmeasuredDeviceHasUnknownEnergy) {
  span(lane({.device = "elsewhere"}), "kernel", 2, 6);
  EXPECT_EQ(region(report(), "kernel").energy_j, std::nullopt);
  EXPECT_EQ(region(report(), "kernel").verdict(), Verdict::unresolved);
}

TEST_F(Attribution, ASlowPartDoesNotBlurWhoTakesTheWhole) {
  meter("slow", MeterKind::core, "cpu");
  sampled("slow", Quantity::power, [](double) { return 10; }).model.window = second;
  span(lane(), "step", 1, 1.2);
  EXPECT_EQ(region(report(), "step").verdict(), Verdict::measured);
}

TEST_F(Attribution, MpiCallsAreSummedByRank) {
  const LaneIndex thread = lane({.rank = 3});
  span(thread, "step", 0, 5);
  span(thread, "MPI_Allreduce", 1, 3);
  span(thread, "MPI_Send", 1.5, 2);
  const RankRow rank = report().ranks.at(0);
  EXPECT_NEAR(rank.mpi_time_s, 2, 1e-9);
  EXPECT_THAT(rank.mpi_energy_j, about(200));
  EXPECT_THAT(rank.energy_j, about(500));
}

TEST_F(Attribution, AWindowCutsEnergyTimeAndCalls) {
  const LaneIndex thread = lane();
  span(thread, "before", 0, 2);
  span(thread, "across", 2.5, 4);
  span(thread, "across", 4.5, 9);
  span(thread, "across", 9.1, 9.5);
  const Report result = report({3 * second, 6 * second});
  EXPECT_THAT(result.energy_j, about(300));
  EXPECT_THAT(result.duration_s(), about(3));
  ASSERT_EQ(result.regions.size(), 1);
  EXPECT_EQ(result.regions[0].calls, 2);
  EXPECT_NEAR(result.regions[0].time_s, 2.5, 1e-9);
  EXPECT_THAT(result.regions[0].energy_j, about(250));
}

TEST_F(Attribution, DroppedEventsAreShown) {
  recording.dropped_events = 12;
  EXPECT_EQ(report().dropped_events, 12);
  EXPECT_THAT(codes(report()), Contains("dropped-events"));
}

}  // namespace
}  // namespace wattline::test
