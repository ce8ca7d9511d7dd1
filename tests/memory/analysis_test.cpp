#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <random>

#include "analysis/memory/forecast.hpp"
#include "analysis/memory/run_memory.hpp"
#include "render/memory_json.hpp"
#include "render/memory_terminal.hpp"

namespace wattline::test {
namespace {

using namespace testing;

constexpr double mb = mebibyte;

Level level(double mebibytes) {
  return {std::llround(mebibytes * mb), std::llround(mebibytes * mb)};
}

/// Ten seconds in which one call, or the program for an empty name, holds `mebibytes(seconds)`.
RankMemory rank_with(const std::string& call, const std::function<double(double)>& mebibytes, int number = 0,
                     int size = 1, MemoryMoment end = MemoryMoment::entering_finalize) {
  RankMemory rank{number, number, size};
  Level held;
  for (int tick = 0; tick <= 100; ++tick) {
    held.now = level(mebibytes(tick / 10.0)).now;
    held.peak = std::max(held.peak, held.now);
    rank.samples.push_back({.time = 100 * millisecond * tick,
                            .heap = call.empty() ? Heap{.app = held} : Heap{held, {}, {{call, held}}}});
  }
  rank.samples.back().moment = end;
  return rank;
}

RunMemory run_of(const std::vector<NodeMemory>& nodes) {
  RunMemoryBuilder builder("run");
  for (std::size_t node = 0; node < nodes.size(); ++node)
    builder.add_node({.node = "n" + std::to_string(node), .step = "0"}, 0, nodes[node]);
  return std::move(builder).finish(true);
}

std::vector<std::string> codes_of(const Warnings& warnings) {
  std::vector<std::string> codes(warnings.size());
  std::ranges::transform(warnings, codes.begin(), &Warning::code);
  return codes;
}

std::string_view kind_of(const RankMemory& rank) {
  const std::vector<Growth> found = find_growth(rank.samples, 0);
  return found.empty() ? "none" : name_of(found.front().kind);
}

TEST(Growth, TellsALeakFromAStepAPoolAndAFlood) {
  using Curve = double (*)(double);
  const std::vector<std::tuple<const char*, Curve, std::string_view>> cases{
      {"MPI_Irecv", [](double t) { return t; }, "leak"},
      {"MPI_Comm_dup", [](double t) { return std::floor(t); }, "leak"},
      {"MPI_Comm_dup", [](double t) { return t + 20 * std::fmod(t, 0.5); }, "leak"},
      {"MPI_Alloc_mem", [](double t) { return t < 1 ? 0 : 500 + t / 5; }, "leak"},
      {"MPI_Alloc_mem", [](double t) { return std::max(t - 7, 0.0); }, "leak"},
      {"", [](double t) { return 100 + t; }, "leak"},
      {"", [](double t) { return t < 5 ? 0.0 : 100; }, "none"},
      {"MPI_Init", [](double t) { return t; }, "none"},
      {"MPI_Alloc_mem", [](double t) { return t < 9.9 ? 0.0 : 30; }, "step"},
      {"MPI_Alloc_mem", [](double) { return 30.0; }, "step"},
      {"MPI_Isend", [](double t) { return std::min(t, 4.0); }, "pool"},
      {"MPI_Isend", [](double t) { return 20 * (1 - std::exp(-t / 2)); }, "pool"},
      {"MPI_Allreduce", [](double t) { return t > 3 && t < 4 ? 30.0 : 0; }, "brief"},
      {"MPI_Allreduce", [](double t) { return 10 * std::fmod(t, 2.1); }, "brief"},
      {"MPI_Recv", [](double t) { return t < 5 ? 0.0 : 40; }, "flood"},
      {"MPI_Waitall", [](double t) { return 4 * t; }, "flood"},
      {"MPI_Recv", [](double) { return 0.5; }, "none"}};
  for (std::size_t at = 0; at < cases.size(); ++at) {
    const auto& [call, curve, kind] = cases[at];
    EXPECT_EQ(kind_of(rank_with(call, curve)), kind) << "case " << at;
  }
  const RankMemory leaking = rank_with("MPI_Irecv", [](double t) { return 3 * t; });
  EXPECT_NEAR(find_growth(leaking.samples, 0).at(0).bytes_per_s.value(), 3 * mb, 100);
}

TEST(Growth, WindowsThatAreFreedAgainAreNoLeak) {
  for (const bool freed : {true, false}) {
    RankMemory rank = rank_with("", [](double) { return 1; });
    for (std::size_t tick = 0; tick < rank.samples.size(); ++tick) {
      const auto made = static_cast<double>(tick);
      rank.samples[tick].shared_made = {{"MPI_Init", level(4).now}, {"MPI_Win_allocate", level(made).now}};
      if (tick % 10 == 0) rank.samples[tick].mappings = {.mpi_shared = {level(freed ? 16 : 16 + made).now}};
    }
    EXPECT_EQ(kind_of(rank) == "leak", !freed);
  }
}

/// A rank that has finished, with one segment that the whole node maps.
RankMemory finished_rank(int number, int size, double heap, Mapped shared) {
  const Mappings mappings{.mpi_shared = shared,
                          .anonymous = {level(200).now, level(60).now},
                          .segments = {{"1", "sm", 0, true, shared}}};
  return {number,
          number,
          size,
          "",
          {{0, MemoryMoment::entering_finalize, Heap{level(heap), level(100)}, mappings}}};
}

TEST(JobMemory, CountsASharedPageOnceHoweverTheRanksWereRead) {
  // The proportional sizes of two ranks that each have 8 of 10 MiB resident, and what the node has.
  for (const auto& [proportional, once] : {std::pair(4.5, 9.0), {8, 10}, {1, 8}}) {
    const Mapped shared{level(10).now, level(8).now, level(proportional).now};
    const JobMemory job =
        run_of({{.ranks = {finished_rank(0, 2, 1, shared), finished_rank(1, 2, 3, shared)}}}).jobs.at(0);
    EXPECT_EQ(job.total.mpi_shared.value().mapped, 10 * mb);
    EXPECT_EQ(job.total.mpi_shared.value().resident, once * mb);
    EXPECT_EQ(job.total.resident, (120 + once) * mb);
    EXPECT_EQ(job.mean.mpi_bytes(), 12 * mb);
    EXPECT_EQ(job.mean.mappings.value().reconciliation.value().heap_not_resident, 42 * mb);
    EXPECT_EQ(job.mean.mappings.value().reconciliation.value().unexplained, 0);
  }
}

TEST(JobMemory, LeavesWhatIsUnknownUnset) {
  RankMemory blind = finished_rank(1, 2, 1, {});
  blind.samples[0].heap.reset();
  blind.samples[0].mappings.reset();
  const RunMemory run = run_of({{.ranks = {finished_rank(0, 2, 4, {}), blind}}});
  EXPECT_EQ(run.jobs.at(0).mean.heap.value().mpi.now, 4 * mb);
  EXPECT_FALSE(run.jobs[0].total.mpi_heap || run.jobs[0].total.resident);
  EXPECT_THAT(codes_of(run.warnings), ElementsAre("heap-unseen", "mappings-unread"));

  const RunMemory part = run_of({{.ranks = {finished_rank(0, 2, 4, {})}}});
  EXPECT_FALSE(part.jobs.at(0).total.mpi_heap);
  EXPECT_THAT(codes_of(part.warnings), ElementsAre("ranks-missing"));
}

TEST(JobMemory, KeepsTheLaunchesOfOneStepApart) {
  const RunMemory run =
      run_of({{.ranks = {finished_rank(0, 2, 1, {}), finished_rank(0, 2, 5, {}), finished_rank(0, 1, 9, {})}},
              {.ranks = {finished_rank(1, 2, 1, {}), finished_rank(1, 2, 5, {})}}});
  ASSERT_THAT(run.jobs, SizeIs(3));
  EXPECT_EQ(run.jobs[1].total.mpi_heap.value().now, 2 * mb);
  EXPECT_EQ(run.jobs[2].total.mpi_heap.value().now, 10 * mb);
}

TEST(JobMemory, SurvivesExtremeFigures) {
  NodeMemory node{.limits = {{0, "", INT64_MAX, INT64_MIN, INT64_MAX, INT64_MIN}}, .physical_bytes = -1};
  for (const int size : {1, 2, INT32_MAX, -5}) {
    for (const MemoryMoment end : {MemoryMoment::gone, MemoryMoment::entering_finalize}) {
      RankMemory& rank = node.ranks.emplace_back(RankMemory{0, 0, size});
      for (const std::int64_t x : {INT64_MAX, INT64_MIN}) {
        const Mapped all{x, x, x};
        rank.samples.push_back({x, end, Heap{{x, x}, {x, x}, {{"\x1b[2J", {x, x}}}},
                                Mappings{all, all, all, all, all, all, all, {{"", "", x, true, all}}}});
      }
    }
  }
  MemoryReport report{run_of({node}).jobs};
  report.scaling = find_scaling(report.jobs, {INT32_MAX, 1, 1}, report.warnings);
  EXPECT_THAT(render_memory_json(report), Not(ContainsRegex("_bytes\": -")));
  EXPECT_THAT(render_memory(report, {}, {}), Not(ContainsRegex("\x1b|nan|inf")));
}

TEST(EarlyEnd, BlamesNeitherTheLargestRankNorWhatGrewAfterTheKill) {
  constexpr MemoryMoment gone = MemoryMoment::gone;
  RankMemory killed = rank_with("MPI_Comm_dup", [](double t) { return 10 * t; }, 1, 3, gone);
  killed.samples.resize(81);
  killed.samples.back().moment = gone;
  killed.samples.back().open_call = "MPI_Comm_dup";
  const RankMemory large = rank_with("", [](double) { return 500; }, 0, 3, gone);
  const RankMemory sender = rank_with("MPI_Isend", [](double t) { return t > 8.2 ? 300 : 0; }, 2, 3, gone);
  const JobMemory job = run_of({{.ranks = {large, killed, sender}}}).jobs.at(0);
  const EarlyEnd& end = job.early_end.value();
  EXPECT_EQ(end.rank, 1U);
  EXPECT_EQ(end.grew.value().source.call, "MPI_Comm_dup");
  EXPECT_NEAR(end.grew.value().late_bytes, 40 * mb, mb);
  EXPECT_EQ(end.largest, 0U);
  EXPECT_EQ(end.first_to_end, 1U);
}

TEST(EarlyEnd, LooksWhereTheKernelKilledAlsoIfTheRecorderDied) {
  const auto node = [](int number, double rate, std::int64_t kills) {
    return NodeMemory{
        {rank_with(
            "", [rate](double t) { return rate * t; }, number, 2, MemoryMoment::running)},
        {{0, "", 1000, 800, std::nullopt, kills}, {second, "", 1000, 100, std::nullopt, kills}}};
  };
  const RunMemory run = run_of({node(0, 9, 0), node(1, 2, 1)});
  const EarlyEnd& end = run.jobs.at(0).early_end.value();
  EXPECT_EQ(end.rank, 1U);
  EXPECT_EQ(end.fullest_node, "n1");
  EXPECT_EQ(end.grew.value().source.call, "");
  EXPECT_EQ(end.limit.value().usage, 800);
  EXPECT_THAT(codes_of(run.warnings), Contains("end-unrecorded"));
}

TEST(EarlyEnd, BlamesStartUpOnlyOfARankThatDiedInIt) {
  RankMemory rank = rank_with("MPI_Init", [](double t) { return 10 * t; }, 0, 1, MemoryMoment::gone);
  for (MemorySample& sample : rank.samples) sample.heap.value().by_call["(MPI's threads)"] = level(30);
  EXPECT_FALSE(run_of({{.ranks = {rank}}}).jobs.at(0).early_end.value().grew);
  rank.rank.reset();
  rank.samples.back().open_call = "MPI_Init";
  EXPECT_EQ(run_of({{.ranks = {rank}}}).jobs.at(0).early_end.value().grew.value().source.call, "MPI_Init");
}

TEST(EarlyEnd, FindsGrowthThatIsInNoHeap) {
  const RankMemory large = rank_with("", [](double) { return 300; }, 0, 2, MemoryMoment::gone);
  RankMemory mapper = rank_with("", [](double) { return 1; }, 1, 2, MemoryMoment::gone);
  for (MemorySample& sample : mapper.samples) sample.resident = level(50 * to_seconds(sample.time));
  const EarlyEnd end = run_of({{.ranks = {large, mapper}}}).jobs.at(0).early_end.value();
  EXPECT_EQ(end.rank, 1U);
  EXPECT_TRUE(end.grew.value().source.is_unowned);
  EXPECT_EQ(end.grew.value().late_bytes, 250 * mb);
}

TEST(EarlyEnd, AProcessThatNeverStartsMpiIsNoRank) {
  RankMemory helper = rank_with("", [](double) { return 5; }, 0, 1, MemoryMoment::gone);
  helper.rank.reset();
  const RunMemory run = run_of({{.ranks = {helper, finished_rank(0, 1, 1, {})}}});
  EXPECT_THAT(run.jobs, SizeIs(1));
  EXPECT_THAT(run.warnings, IsEmpty());
}

std::vector<Measured> on_one_node(const std::function<double(double)>& bytes) {
  return {{{2, 2}, bytes(2)}, {{4, 4}, bytes(4)}, {{8, 8}, bytes(8)}};
}

TEST(GrowthLaw, RecoversEachShapeFromThreeSizes) {
  EXPECT_THAT(LawFit(on_one_node([](double n) { return 5 * mb + 10 * n; }), Cause::ranks).law().terms,
              IsEmpty());
  using enum Shape;
  for (const Shape shape : {linear, logarithmic, square_root, inverse, quadratic}) {
    const Law truth{3 * mb, {{shape, Cause::ranks, mb}}};
    const LawFit fit(on_one_node([&](double n) { return truth.at({n, n}); }), Cause::ranks);
    EXPECT_THAT(fit.law().terms, ElementsAre(Field(&Term::shape, shape)));
    EXPECT_NEAR(fit.at({64, 64}).value, truth.at({64, 64}), 1);
    // Three points cannot tell a square root from a logarithm plus a line.
    EXPECT_LT(fit.at({64, 64}).high, (shape == square_root ? 1.25 : 1.05) * truth.at({64, 64}));
  }
}

TEST(GrowthLaw, ItsIntervalHoldsNoisyAndMixedLaws) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed): repeatable
  std::uniform_real_distribution<double> factor(0, mb);
  std::normal_distribution<double> noise(0, 50'000);
  int held = 0;
  for (int trial = 0; trial < 600; ++trial) {
    const Law truth{10 * mb,
                    {{Shape::linear, Cause::ranks, trial % 3 == 0 ? 0 : factor(random)},
                     {Shape::logarithmic, Cause::ranks, trial % 3 == 1 ? 0 : factor(random)}}};
    const auto run = [&](double n) { return truth.at({n, n}) + noise(random); };
    const Estimate estimate = LawFit(on_one_node(run), Cause::ranks).at({32, 32});
    const double real = run(32);
    held += estimate.low <= real && real <= estimate.high ? 1 : 0;
  }
  RecordProperty("held", held);
  EXPECT_GE(held, 540);
}

/// The heap grows by 1 MiB with each rank in all, and the node's segment by 4 MiB with each rank on it.
std::vector<JobMemory> jobs_at(const std::vector<std::pair<int, int>>& sizes) {
  std::vector<JobMemory> jobs;
  for (const auto& [size, per_node] : sizes) {
    std::vector<NodeMemory> nodes(size / per_node, {.physical_bytes = level(4096).now});
    const Mapped shared{level(4 * per_node).now, level(per_node).now, level(1).now};
    for (int rank = 0; rank < size; ++rank)
      nodes[rank / per_node].ranks.push_back(finished_rank(rank, size, 10 + size, shared));
    jobs.push_back(run_of(nodes).jobs.at(0));
  }
  return jobs;
}

TEST(Forecast, FitsTheCausesApartAndFindsWhereTheJobStopsFitting) {
  Warnings warnings;
  const Scaling scaling = find_scaling(jobs_at({{4, 4}, {8, 4}, {8, 8}, {16, 2}}), {128, 16}, warnings);
  EXPECT_THAT(warnings, IsEmpty());
  const Estimate bytes = scaling.forecast.value().per_rank.value();
  EXPECT_NEAR(bytes.value, (10 + 128 + 4 * 16) * mb, 1000);
  EXPECT_LT(bytes.high - bytes.low, 0.05 * bytes.value);
  // Each rank has 256 MiB: 100 for the program, 1 of the segment, and 10 + ranks of heap.
  const Capacity& capacity = scaling.capacity.value();
  EXPECT_THAT(capacity.most_ranks, AnyOf(144, 145));
  EXPECT_THAT(capacity.low_ranks, Optional(AllOf(Gt(130), Le(142))));
  EXPECT_EQ(find_scaling(jobs_at({{4, 4}, {8, 4}}), {{}, 4, 400 * mb}, warnings).capacity.value().most_ranks,
            0);
}

TEST(Forecast, SpansBothCausesWhereTheRunsCannotTellThemApart) {
  Warnings warnings;
  const std::vector<JobMemory> jobs = jobs_at({{2, 2}, {4, 4}, {8, 8}});
  const Estimate spread = find_scaling(jobs, {128, 8}, warnings).forecast.value().per_rank.value();
  EXPECT_THAT(codes_of(warnings), ElementsAre("causes-confounded", "network-unmeasured"));
  EXPECT_NEAR(spread.value, (10 + 128 + 4 * 8) * mb, 1000);
  EXPECT_NEAR(spread.low, (10 + 5 * 8) * mb, mb);
  EXPECT_NEAR(spread.high, (10 + 5 * 128) * mb, mb);
  const Estimate one_node = find_scaling(jobs, {128}, warnings).forecast.value().per_rank.value();
  EXPECT_NEAR(one_node.low, (10 + 5 * 128) * mb, mb);

  const Estimate denser =
      find_scaling(jobs_at({{4, 2}, {8, 2}, {16, 2}}), {16, 16}, warnings).forecast.value().per_rank.value();
  EXPECT_GT(denser.high, (10 + 16 + 4 * 16) * mb);
}

TEST(Forecast, NeedsTwoSizes) {
  Warnings warnings;
  EXPECT_FALSE(find_scaling(jobs_at({{4, 4}, {4, 4}}), {32}, warnings).forecast.value().per_rank);
  EXPECT_THAT(codes_of(warnings), ElementsAre("too-few-sizes"));
}

}  // namespace
}  // namespace wattline::test
