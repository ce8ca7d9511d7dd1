#include <random>

#include "analysis/node_builder.hpp"
#include "analysis/report/waiting.hpp"
#include "model/kernel_names.hpp"

namespace wattline::test {
namespace {

using namespace testing;

class Traced : public Test, public NodeBuilder {
 protected:
  void mark_id(LaneIndex on, EventType type, std::uint32_t id, double time) {
    events.push_back({from_seconds(time), on, id, type});
  }

  void start_range(LaneIndex on, const std::string& name, std::uint32_t id, double time) {
    mark_id(on, EventType::range_start, id, time);
    mark(on, EventType::begin, name, time);
  }

  void kernel(LaneIndex stream, const std::string& name, std::uint32_t launch, double start, double end) {
    mark_id(stream, EventType::launched_by, launch, start);
    span(stream, name, start, end);
  }

  /// Four ranks from 1 s to 9 s. Rank 2 comes to the barrier at 7 s, and the others at 3 s.
  void late_rank(bool kernels_traced = false) {
    for (int rank = 0; rank < 4; ++rank) {
      const LaneIndex thread =
          lane({.rank = rank, .process = rank, .kernels_traced = kernels_traced, .leads_rank = true});
      span(thread, "MPI_Init", 1, 2);
      span(thread, "MPI_Barrier", rank == 2 ? 7 : 3, 8);
      mark_id(thread, EventType::lane_end, 0, 9);
    }
    recording.timeline.activities.push_back({"own work", ActivityKind::rank_work});
  }

  static void expect_balance(const Report& report) {
    double joules = *report.unattributed_j;
    for (const RegionRow& row : report.regions) joules += row.exclusive_j;
    EXPECT_NEAR(joules, *report.energy_j, 1e-6);
  }
};

TEST_F(Traced, RangesOverlapEachOtherAndRegions) {
  steady("cpu", 100);
  const LaneIndex thread = lane();
  start_range(thread, "first", 1, 1);
  mark(thread, EventType::begin, "region", 2);
  start_range(thread, "second", 2, 3);
  mark_id(thread, EventType::range_stop, 1, 4);
  mark(thread, EventType::end, "region", 6);
  mark_id(thread, EventType::range_stop, 2, 9);
  const Report result = report();
  EXPECT_THAT(region(result, "first").energy_j, about(300));
  EXPECT_THAT(region(result, "region").energy_j, about(400));
  EXPECT_THAT(region(result, "second").energy_j, about(600));
  EXPECT_THAT(result.regions, Each(Field(&RegionRow::calls, 1)));
  EXPECT_THAT(codes(result), IsEmpty());
  expect_balance(result);
}

TEST_F(Traced, ARangeOutlivesItsThreadButNotItsProcess) {
  steady("cpu", 100);
  const LaneIndex starter = lane({.process = 1});
  start_range(starter, "stopped", 1, 1);
  start_range(starter, "forgotten", 2, 1);
  mark_id(starter, EventType::lane_end, 1, 2);
  mark_id(lane({.process = 2}), EventType::range_stop, 1, 3);
  mark_id(lane({.process = 1}), EventType::range_stop, 1, 5);
  mark_id(starter, EventType::lane_end, 0, 7);
  const Report result = report();
  EXPECT_THAT(region(result, "stopped").energy_j, about(400));
  EXPECT_THAT(region(result, "forgotten").energy_j, about(600));
  EXPECT_THAT(codes(result), ElementsAre("unmatched-begin"));
}

TEST_F(Traced, OverlappingRangesOfOneNameCountTheirTimeOnce) {
  steady("cpu", 100);
  const LaneIndex thread = lane();
  for (std::uint32_t id = 1; id <= 3; ++id) {
    start_range(thread, "request", id, id);
    mark_id(thread, EventType::range_stop, id, id + 2.5);
  }
  EXPECT_THAT(region(report(), "request").energy_j, about(450));
  EXPECT_EQ(region(report(), "request").calls, 3);
}

TEST_F(Traced, EveryKernelOfAGraphCountsForItsLauncher) {
  steady("gpu", 200, MeterKind::gpu);
  const LaneIndex thread = lane({.kernels_traced = true});
  span(thread, "step", 0, 1);
  mark_id(thread, EventType::launch, 5, 0.5);
  kernel(lane({.device = "gpu"}), "a", 5, 2, 4);
  kernel(lane({.device = "gpu"}), "b", 5, 3, 6);
  EXPECT_THAT(region(report(), "step").energy_j, about(800));
}

TEST_F(Traced, AnAutogradThreadLaunchesForTheMainThreadAndAnotherThreadDoesNot) {
  steady("gpu", 200, MeterKind::gpu);
  span(lane({.process = 7, .thread = 7, .kernels_traced = true}), "backward", 0, 2);
  mark_id(lane({.process = 7, .thread = 8, .kernels_traced = true, .serves_main_thread = true}),
          EventType::launch, 1, 1);
  mark_id(lane({.process = 7, .thread = 9, .kernels_traced = true}), EventType::launch, 2, 1);
  const LaneIndex stream = lane({.process = 7, .device = "gpu"});
  kernel(stream, "gradient", 1, 3, 4);
  kernel(stream, "prefetch", 2, 5, 8);
  EXPECT_THAT(region(report(), "backward").energy_j, about(200));
}

TEST_F(Traced, RanksThatWaitDoNotTakeTheEnergyOfOneThatWorks) {
  steady("cpu", 100);
  late_rank();
  const Report result = report();
  EXPECT_THAT(result.regions, SizeIs(2));
  EXPECT_THAT(region(result, "MPI_Barrier").energy_j, about(3 * 125 + 25));
  EXPECT_THAT(result.ranks, Each(Field(&RankRow::energy_j, about(250))));
  EXPECT_NEAR(result.ranks[0].shared_j, 50, 1e-6);
  EXPECT_THAT(all_waits_of(result.ranks[0]).energy_j, about(125));
  EXPECT_NEAR(all_waits_of(result.ranks[2]).time_s, 1, 1e-9);
  EXPECT_THAT(codes(result), IsEmpty());
  expect_balance(result);

  // Balanced, the 8 s of work before the barrier would take 2 s, not 5 s.
  const Imbalance imbalance = *find_waiting(result.ranks)->imbalance;
  EXPECT_NEAR(imbalance.time_s, 3, 1e-9);
  EXPECT_THAT(imbalance.energy_j, about(300));
  EXPECT_EQ(imbalance.latest_rank, 2);
}

TEST_F(Traced, ImbalanceCostsTheIdlePowerOfTheGpusToo) {
  steady("cpu", 100);
  steady("gpu", 80, MeterKind::gpu);
  late_rank(true);
  span(lane({.rank = 2, .process = 2, .device = "gpu"}), "kernel", 2, 3);
  EXPECT_THAT(find_waiting(report().ranks)->imbalance->energy_j, about(3 * 180));
}

TEST_F(Traced, ImbalanceIsFoundWithinEachStep) {
  const auto rank = [](int number, const char* step, double wait_s) {
    return RankRow{.rank = number,
                   .step = step,
                   .energy_j = 0,
                   .mpi_time_s = wait_s,
                   .waits = {{"MPI_Wait", wait_s, 10 * wait_s}}};
  };
  const Imbalance imbalance =
      *find_waiting({rank(0, "a", 1), rank(1, "a", 1), rank(0, "b", 9), rank(1, "b", 7)})->imbalance;
  EXPECT_THAT(imbalance.energy_j, about(20));
  EXPECT_EQ(imbalance.step, "b");
}

TEST_F(Traced, CollectiveKernelsAreEachRanksCommunication) {
  steady("gpu0", 200, MeterKind::gpu);
  steady("gpu1", 300, MeterKind::gpu);
  const LaneIndex first = lane({.rank = 0, .device = "gpu0"});
  span(first, "gemm", 0, 2);
  span(first,
       kernel_name_of("_Z40ncclDevKernel_AllReduce_Sum_bf16_RING_LL24ncclDevKernelArgsStorageILm4096EE"), 2,
       5);
  span(lane({.rank = 1, .device = "gpu1"}), "void rccl_main_kernel<false>(ncclDevComm*)", 4, 5);
  const Report result = report();
  EXPECT_THAT(result.ranks[0].communication_energy_j, about(600));
  EXPECT_NEAR(result.ranks[0].communication_time_s, 3, 1e-9);
  EXPECT_THAT(result.ranks[0].energy_j, about(1000));
  EXPECT_THAT(result.ranks[1].communication_energy_j, about(300));
}

TEST_F(Traced, EnergyOutsideTheTracedWindowIsUnattributedAndNoIdleLevel) {
  steady("cpu", 100);
  recording.timeline.traced_from = 2 * second;
  recording.timeline.traced_until = 5 * second;
  mark(lane(), EventType::begin, "open", 2);
  const Report result = report();
  EXPECT_THAT(result.energy_j, about(1000));
  EXPECT_THAT(region(result, "open").energy_j, about(300));
  EXPECT_THAT(test::meter(result, "cpu").unattributed_j, about(700));
  EXPECT_EQ(test::meter(result, "cpu").idle_w, std::nullopt);
  EXPECT_THAT(codes(result), ElementsAre("partly-traced"));
  expect_balance(result);
}

/// Two kernels of 300 W and 100 W above 100 W of idle, a few milliseconds each and in random order.
class FittedLaunches : public Traced {
 protected:
  FittedLaunches() {
    method = Method::automatic;
    std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed): the same run each time.
    double time = 0.5;
    while (time < 19.5) {
      const bool hot = random() % 2 == 0;
      const double end = time + 0.002 * static_cast<double>(1 + random() % 6);
      launches_.push_back({hot ? "hot" : "cool", time, end, hot ? 300.0 : 100.0});
      time = end + 0.001 * static_cast<double>(random() % 8);
    }
  }

  double device_joules(double time) const {
    double joules = 100 * time;
    for (const Launch& launch : launches_)
      joules += launch.watts * std::clamp(time - launch.start, 0.0, launch.end - launch.start);
    return joules;
  }

  double true_joules(const std::string& name, double until = 20) const {
    double joules = 0;
    for (const Launch& launch : launches_) {
      if (launch.name == name && launch.end <= until)
        joules += (100 + launch.watts) * (launch.end - launch.start);
    }
    return joules;
  }

  void counter(const std::string& id, MeterKind kind, const std::string& parent, double watts,
               bool with_device) {
    meter(id, kind, parent);
    sampled(
        id, Quantity::energy,
        [&](double time) { return watts * time + (with_device ? device_joules(time) : 0); }, 20, 0.05);
  }

  Report run(const std::string& device, bool wrapped, double until = 20) {
    events.clear();
    recording.timeline = {.activities = {{"hot", ActivityKind::kernel}, {"cool", ActivityKind::kernel}}};
    if (until < 20) recording.timeline.traced_until = from_seconds(until);
    const LaneIndex stream = lane({.device = device});
    const LaneIndex thread = lane({.kernels_traced = true});
    if (wrapped) span(thread, "wrapper", 0.1, 19.9);
    std::uint32_t id = 0;
    for (const Launch& launch : launches_) {
      if (launch.end > until) break;
      if (wrapped) mark_id(thread, EventType::launch, ++id, launch.start - 0.1);
      mark_id(stream, EventType::launched_by, id, launch.start);
      mark_id(stream, EventType::begin, launch.name == "hot" ? 0 : 1, launch.start);
      mark_id(stream, EventType::end, launch.name == "hot" ? 0 : 1, launch.end);
    }
    return report();
  }

  /// Gives the wrapper's row.
  RegionRow expect_same_when_wrapped(const std::string& device) {
    const Report bare = run(device, false);
    const Report wrapped = run(device, true);
    for (const char* name : {"hot", "cool"}) {
      EXPECT_THAT(region(bare, name).energy_j, about(true_joules(name), 0.02 * true_joules(name)));
      EXPECT_THAT(region(wrapped, name).energy_j, about(*region(bare, name).energy_j));
      EXPECT_THAT(region(wrapped, name).by_meter, ElementsAre(Key(device)));
    }
    expect_balance(wrapped);
    return region(wrapped, "wrapper");
  }

 private:
  struct Launch {
    std::string name;
    double start;
    double end;
    double watts;
  };
  std::vector<Launch> launches_;
};

TEST_F(FittedLaunches, KeepTheirJoulesInAHostRegionOnAGh200) {
  counter("module0", MeterKind::module, "", 120, true);
  counter("grace0", MeterKind::socket, "module0", 100, false);
  counter("cpu0", MeterKind::cpu, "grace0", 60, false);
  counter("gpu0", MeterKind::gpu, "module0", 0, true);
  const double kernels_j = true_joules("hot") + true_joules("cool");
  EXPECT_THAT(expect_same_when_wrapped("gpu0").by_meter,
              ElementsAre(Pair("cpu0", DoubleNear(60 * 19.8, 1)),
                          Pair("gpu0", DoubleNear(kernels_j, 0.01 * kernels_j)),
                          Pair("grace0/rest", DoubleNear(40 * 19.8, 1)),
                          Pair("module0/rest", DoubleNear(20 * 19.8, 1))));
}

TEST_F(FittedLaunches, KeepTheirJoulesInAHostRegionOnAnMi300a) {
  counter("apu0", MeterKind::apu, "", 0, true);
  EXPECT_THAT(expect_same_when_wrapped("apu0").energy_j, about(device_joules(19.9) - device_joules(0.1), 5));
}

TEST_F(FittedLaunches, AreNotFittedToReadingsFromAfterTracingStopped) {
  counter("gpu0", MeterKind::gpu, "", 0, true);
  const Report result = run("gpu0", false, 8);
  EXPECT_THAT(region(result, "hot").energy_j, about(true_joules("hot", 8), 0.02 * true_joules("hot", 8)));
  EXPECT_THAT(result.energy_j, about(device_joules(20), 1e-3));
  expect_balance(result);
}

TEST(KernelNames, AreDemangledOnlyWhereTheyAreMangled) {
  EXPECT_EQ(kernel_name_of("_Z4axpyIfEvT_PS0_.kd"), "void axpy<float>(float, float*)");
  EXPECT_EQ(kernel_name_of("f"), "f");
  EXPECT_EQ(kernel_name_of("_Znonsense"), "_Znonsense");
  EXPECT_EQ(category_of_kernel("[CUDA memcpy HtoD]"), KernelCategory::copy);
  EXPECT_EQ(category_of_kernel("void pack<ncclDataType_t>()"), KernelCategory::compute);
}

}  // namespace
}  // namespace wattline::test
