#include "base/files.hpp"
#include "memory/memory_job.hpp"
#include "record/memory/smaps.hpp"
#include "store/memory_chunks.hpp"
#include "store/run_folder.hpp"

namespace wattline::test {
namespace {

using namespace testing;

Matcher<std::int64_t> near_mib(double mebibytes, double tolerance) {
  return AllOf(Ge(std::llround((mebibytes - tolerance) * mib)),
               Le(std::llround((mebibytes + tolerance) * mib)));
}

class Accounting : public MemoryJob {
 protected:
  Outcome hold(int ranks, const std::string& mode, const Environment& variables = {}) {
    Outcome outcome = record_memory(ranks, {guest("holder"), mode}, variables);
    node = {};
    for (const auto& file : list_node_files(scratch / "run")) {
      if (NodeMemory memory = read_node_memory(file); !memory.ranks.empty()) node = std::move(memory);
    }
    std::ranges::sort(node.ranks, {}, &RankMemory::rank);
    EXPECT_THAT(node.ranks, SizeIs(ranks)) << outcome.err;
    return outcome;
  }

  const MemorySample& last(int rank) const { return node.ranks.at(rank).samples.back(); }
  const Heap& heap(int rank) const { return last(rank).heap.value(); }

  /// Open MPI keeps unexpected messages on the heap, and UCX in shared memory.
  std::int64_t most_taken_in(const std::string& call, int rank) const {
    auto by_call = heap(rank).by_call;
    auto shared = last(rank).shared_made;
    return by_call[call].peak + shared[call];
  }

  NodeMemory node;
};

std::int64_t sum_of(const LevelsByName& levels) {
  std::int64_t sum = 0;
  for (const auto& [name, level] : levels) sum += level.now;
  return sum;
}

TEST_P(Accounting, SplitsTheProgramsHeapFromWhatMpiTookBriefly) {
  ASSERT_EQ(hold(2, "hold").status, 0);
  for (const int rank : {0, 1}) {
    EXPECT_EQ(node.ranks[rank].rank, rank);
    EXPECT_EQ(node.ranks[rank].world_size, 2);
    EXPECT_EQ(last(rank).moment, MemoryMoment::entering_finalize);
    EXPECT_THAT(heap(rank).app.now, near_mib(64, 0.5));
    EXPECT_THAT(heap(rank).mpi.peak - heap(rank).mpi.now, near_mib(32, 0.5));
    EXPECT_THAT(heap(rank).by_call.at("MPI_Alloc_mem").peak, near_mib(32, 0.1));
    EXPECT_THAT(heap(rank).by_call.at("MPI_Init_thread").now, AllOf(Gt(100'000), Lt(16 * mib)));
    EXPECT_THAT(sum_of(heap(rank).by_call), near_mib(static_cast<double>(heap(rank).mpi.now) / mib, 0.01));
    EXPECT_THAT(sum_of(heap(rank).by_library), near_mib(static_cast<double>(heap(rank).mpi.now) / mib, 0.01));
    EXPECT_THAT(heap(rank).by_library, Contains(Key("libhwloc")));
    EXPECT_GT(heap(rank).mpi_heap_calls.at("num_malloc_calls"), 100U);
    EXPECT_THAT(last(rank).mappings.value().anonymous.resident, AllOf(Gt(64 * mib), Lt(80 * mib)));
  }
}

TEST_P(Accounting, CoversEveryFunctionWhateverTheAllocator) {
  for (const char* allocator : {"", "libjemalloc.so.2", "libtcmalloc_minimal.so.4"}) {
    SCOPED_TRACE(allocator);
    if (!Process({"/bin/true"}, {{{"LD_PRELOAD", allocator}}}).wait().err.empty())
      GTEST_SKIP() << allocator << " is missing";
    const Outcome held = hold(1, "every-function", {{"LD_PRELOAD", allocator}});
    EXPECT_EQ(held.status, 0) << held.err;
    EXPECT_EQ(held.out, "bad_alloc\n");
    EXPECT_THAT(heap(0).app.now, near_mib(12.25, 0.4));
    EXPECT_THAT(heap(0).app.peak, near_mib(24.25, 0.6));
  }
}

TEST_P(Accounting, FollowsWhoAllocatedThroughCallbacksThreadsAndForks) {
  ASSERT_EQ(hold(1, "cross-owners").status, 0);
  EXPECT_THAT(heap(0).app.now, near_mib(8.2, 0.25));
  EXPECT_LT(heap(0).app.peak, 9 * mib);
  EXPECT_LT(heap(0).by_call.at("MPI_Alloc_mem").now, mib);
}

TEST_P(Accounting, ShowsAFloodOfUnexpectedMessagesOnTheReceiver) {
  ASSERT_EQ(hold(2, "flood").status, 0);
  EXPECT_GT(most_taken_in("MPI_Recv", 1), 35 * mib);
  EXPECT_GT(heap(1).mpi.peak + last(1).mappings.value().mpi_shared.resident, 35 * mib);
  EXPECT_LT(most_taken_in("MPI_Send", 0), 5 * mib);
  EXPECT_LT(heap(0).mpi.peak, 15 * mib);
}

TEST_P(Accounting, KeepsWhatAKilledRankHeldAndTheCallThatItWasIn) {
  scratch.write("root/sys/fs/cgroup/memory.max", "1000000000\n");
  scratch.write("root/sys/fs/cgroup/memory.current", "900000000\n");
  scratch.write("root/sys/fs/cgroup/memory/memory.limit_in_bytes", "1000000000\n");
  scratch.write("root/sys/fs/cgroup/memory/memory.usage_in_bytes", "900000000\n");
  EXPECT_NE(hold(2, "flood-until-killed").status, 0);
  EXPECT_EQ(last(1).moment, MemoryMoment::gone);
  EXPECT_EQ(last(1).open_call, "MPI_Recv");
  EXPECT_GT(most_taken_in("MPI_Recv", 1), 30 * mib);
  EXPECT_EQ(node.limits.back().group, node.ranks[1].group);
  EXPECT_EQ(node.limits.back().limit, 1'000'000'000);
  EXPECT_EQ(node.limits.back().usage, 900'000'000);
}

TEST_P(Accounting, TellsMpisSharedMemoryFromTheProgramsAndCountsAPageOnce) {
  ASSERT_EQ(hold(2, "share").status, 0);
  std::int64_t once = 0;
  for (const int rank : {0, 1}) {
    const Mappings& mappings = last(rank).mappings.value();
    EXPECT_EQ(mappings.app_shared.resident, 4 * mib);
    EXPECT_GT(mappings.mpi_shared.resident, 16 * mib);
    EXPECT_GT(mappings.mpi_shared.mapped, mappings.mpi_shared.resident);
    EXPECT_GT(mappings.wattline.resident, mib);
    once += mappings.mpi_shared.proportional;
  }
  EXPECT_THAT(once, AllOf(Gt(16 * mib), Lt(26 * mib)));
}

INSTANTIATE_TEST_SUITE_P(Under, Accounting, Values("openmpi", "mpich"), mpi_name);

TEST(Smaps, SortsThisProcessSoThatThePartsAddUpToItsResidentSize) {
  const std::vector<MappedRange> ranges = parse_smaps(read_file("/proc/self/smaps").value());
  std::int64_t resident = 0;
  for (const MappedRange& range : ranges) resident += range.size.resident;
  const Mappings mappings = sort_mappings(ranges, {});
  EXPECT_EQ(mappings.resident(), resident);
  EXPECT_GT(mappings.stack.resident, 0);
  EXPECT_GT(mappings.files.resident, mib);
}

TEST(Smaps, CountsHugePagesAndNotMereReservations) {
  const Mappings mappings =
      sort_mappings(parse_smaps("7f00-7f01 ---p 00000000 00:00 0 \nSize: 65536 kB\nRss: 0 kB\n"
                                "7f02-7f03 rw-s 00001000 00:2f 7  /dev/hugepages/my data (deleted)\n"
                                "Size: 4096 kB\nRss: 0 kB\nPrivate_Hugetlb: 2048 kB\n"),
                    {});
  EXPECT_EQ(mappings.anonymous.mapped, 0);
  EXPECT_EQ(mappings.app_shared.resident, 2 * mib);
  EXPECT_THAT(mappings.segments, ElementsAre(Field(&SharedSegment::name, "/dev/hugepages/my data")));
}

}  // namespace
}  // namespace wattline::test
