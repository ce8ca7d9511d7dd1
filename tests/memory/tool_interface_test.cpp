#include <sstream>

#include "memory/memory_job.hpp"
#include "store/memory_chunks.hpp"
#include "store/run_folder.hpp"

namespace wattline::test {
namespace {

using namespace testing;

class ToolInterface : public MemoryJob {
 protected:
  MemorySample last_sample(int rank) const {
    for (const auto& file : list_node_files(scratch / "run")) {
      for (const RankMemory& found : read_node_memory(file).ranks) {
        if (found.rank == rank) return found.samples.back();
      }
    }
    throw std::runtime_error("the rank was not recorded");
  }

  /// The client checks the standard's rules itself, and prints what each rank read.
  Outcome run_client(const std::string& order, const Environment& variables = {}) const {
    Outcome outcome = record_memory(2, {guest("tool_client"), order}, variables);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    std::istringstream lines(outcome.out);
    int ranks = 0;
    for (std::int64_t rank = 0, level = 0, peak = 0; lines >> rank >> level >> peak; ++ranks) {
      const Heap heap = last_sample(static_cast<int>(rank)).heap.value();
      EXPECT_EQ(peak, heap.mpi.peak);
      // The interface is closed, or its barrier made, between the reading and MPI_Finalize.
      EXPECT_LT(std::abs(level - heap.mpi.now), order == "after" ? mib : 4096);
      EXPECT_LT(std::abs(peak - level - 32 * mib), mib / 2);
      EXPECT_LT(std::abs(heap.app.now - 64 * mib), mib / 4);
    }
    EXPECT_EQ(ranks, 2) << outcome.out;
    return outcome;
  }
};

TEST_P(ToolInterface, GivesTheRecordedFiguresToAClientThatOpensItFirstAndReadsAfterFinalize) {
  run_client("before");
  EXPECT_GT(last_sample(0).heap->by_call.at("MPI_T_init_thread").now, 10'000);
}

TEST_P(ToolInterface, GivesThemToAClientThatOpensItLateAndClosesItEarly) {
  run_client("after");
}

TEST_P(ToolInterface, WorksBesideAnotherTool) {
  const Outcome outcome = run_client("before", {{"LD_PRELOAD", guest("second_tool_module")}});
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("tool saw a read"), HasSubstr("tool saw a count")));
}

TEST_P(ToolInterface, LeavesAnUnknownAbiAlone) {
  const Outcome outcome =
      run({wattline_command(), "record", "--memory", "--", built_guest("host"), guest("unknown_abi_module")});
  EXPECT_EQ(outcome.out, "weak 0, dlsym 0\n3 variables\n") << outcome.err;
}

TEST_P(ToolInterface, RecordsTheLibrarysQueuesWithoutLoadingMore) {
  ASSERT_EQ(record_memory(2, {guest("holder"), "flood"}).status, 0);
  const MemorySample receiver = last_sample(1);
  EXPECT_THAT(receiver.heap->by_call, Each(Key(Not(StartsWith("MPI_T_")))));
  EXPECT_LT(receiver.heap->app.peak, mib / 4);
  if (GetParam() == "mpich") {
    EXPECT_THAT(receiver.variables, IsEmpty());
    return;
  }
  EXPECT_EQ(receiver.variables.at("pml_ob1_unexpected_msgq_length"), (Level{0, 20'000}));
  EXPECT_EQ(last_sample(0).variables.at("pml_ob1_unexpected_msgq_length").peak, 0);
  EXPECT_THAT(receiver.heap->by_library, Not(Contains(Key("mca_mtl_psm2"))));
}

INSTANTIATE_TEST_SUITE_P(Under, ToolInterface, Values("openmpi", "mpich"), mpi_name);

using CountingLibrary = ToolInterface;

TEST_P(CountingLibrary, HasItsExpectedVariablesRecordedAtNobodysCost) {
  const Outcome outcome = record_memory(1, {"sh", "-c", "LD_PRELOAD=$LD_PRELOAD:$1 exec $0 nothing",
                                            guest("holder"), guest("counting_mpi_module")});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const MemorySample last = last_sample(0);
  EXPECT_THAT(last.variables, ElementsAre(Pair("unexpected_recvq_length", Level{3, 5})));
  EXPECT_LT(last.heap->mpi.peak + last.heap->app.peak, mib / 2);
}

INSTANTIATE_TEST_SUITE_P(Under, CountingLibrary, Values("mpich"), mpi_name);

}  // namespace
}  // namespace wattline::test
