#include <list>

#include "record/launch.hpp"
#include "record/recorded_run.hpp"
#include "store/node_reader.hpp"
#include "store/run_folder.hpp"

namespace wattline::test {
namespace {

using namespace testing;

Environment slurm_rank(int rank, const std::string& step = "0") {
  return {{"SLURM_JOB_ID", "4711"}, {"SLURM_STEP_ID", step}, {"SLURM_PROCID", std::to_string(rank)}};
}
Environment open_mpi_rank(int rank) {
  return {{"PMIX_NAMESPACE", "prterun-node-12@1"}, {"OMPI_COMM_WORLD_RANK", std::to_string(rank)}};
}
Environment mpich_rank(int rank) {
  return {{"PMI_RANK", std::to_string(rank)}};
}

TEST(Launch, IsNotAnAllocationOrAnInteractiveShell) {
  EXPECT_EQ(launch_id(slurm_rank(0, "2")), "slurm-4711.2");
  EXPECT_EQ(launch_id({{"SLURM_JOB_ID", "4711"}, {"SLURM_PROCID", "0"}}), std::nullopt);
  EXPECT_EQ(launch_id(slurm_rank(0, "4294967290")), std::nullopt);
  for (const char* name : {"SLURM_PTY_PORT", "SLURM_STEP_NUM_TASKS"}) {
    Environment shell = slurm_rank(0);
    shell[name] = "1";
    EXPECT_EQ(default_run_name(shell), std::nullopt);
  }
}

TEST(Launch, UnderMpirunIsTheSameInsideAndOutsideSlurmsStep) {
  Environment remote = open_mpi_rank(5);
  remote.merge(slurm_rank(1));
  EXPECT_EQ(launch_id(remote), launch_id(open_mpi_rank(0)));
  EXPECT_EQ(rank_in(remote), 5);
}

class Ranks : public RecordTest {
 protected:
  /// Four ranks that start together and end one by one, the recorder's founder among the first.
  void expect_one_recording(const std::function<Environment(int)>& variables_of) {
    const Scratch folder;
    std::list<Process> ranks;
    for (int rank = 0; rank < 4; ++rank) {
      ranks.emplace_back(
          Words{wattline_command(), "record", "--", guest(), "wait", gate + std::to_string(rank)},
          ProcessOptions{variables_of(rank), folder.path()});
    }
    for (const Process& rank : ranks) announced_process(rank);
    const std::vector<std::filesystem::path> runs(std::filesystem::directory_iterator(folder.path()), {});
    ASSERT_THAT(runs, SizeIs(1));
    run = runs[0];
    for (int rank = 0; rank < 4; ++rank, ranks.pop_front()) {
      scratch.write("gate" + std::to_string(rank), "");
      const Outcome outcome = ranks.front().wait();
      EXPECT_EQ(outcome.status, 0);
      EXPECT_EQ(recorded().complete, rank == 3);
      EXPECT_EQ(outcome.err.empty(), rank != 3) << outcome.err;
    }
    const Recording recording = recorded();
    std::vector<int> seen;
    seen.reserve(recording.timeline.lanes.size());
    for (const Lane& lane : recording.timeline.lanes) seen.push_back(lane.rank.value());
    EXPECT_THAT(seen, UnorderedElementsAre(0, 1, 2, 3));
    EXPECT_THAT(recording.warnings, IsEmpty());
  }
};

TEST_F(Ranks, OfASlurmStepShareARecorder) {
  expect_one_recording([](int rank) { return slurm_rank(rank); });
}

TEST_F(Ranks, OfOpenMpiShareARecorder) {
  expect_one_recording(open_mpi_rank);
}

TEST_F(Ranks, OfMpichShareARecorder) {
  expect_one_recording(mpich_rank);
}

TEST_F(Ranks, OfAnotherJobAreRefused) {
  Environment other = slurm_rank(1);
  other["SLURM_JOB_ID"] = "4712";
  Process first(record_line({guest(), "wait", gate}), {slurm_rank(0)});
  announced_process(first);
  EXPECT_EQ(record({"true"}, {"--force"}, {other}).status, 125);
  open_gate();
  first.wait();
  EXPECT_EQ(record({"true"}, {}, {other}).status, 125);
  EXPECT_EQ(record({"true"}, {"--force"}, {other}).status, 0);
  EXPECT_EQ(recorded().provenance.step, "slurm-4712.0");
}

TEST_F(Ranks, ALateOneAddsAPartButARepeatedOneIsRefused) {
  ASSERT_EQ(record({"true"}, {}, {slurm_rank(0)}).status, 0);
  EXPECT_EQ(record({"true"}, {}, {slurm_rank(0)}).status, 125);
  ASSERT_EQ(record({"true"}, {"--force"}, {slurm_rank(1)}).status, 0);
  std::vector<Words> codes;
  for (const auto& file : list_node_files(run)) codes.push_back(warning_codes(read_node_file(file)));
  EXPECT_THAT(codes, UnorderedElementsAre(IsEmpty(), ElementsAre("late-rank")));
}

TEST_F(Ranks, ThatComeAndGoAtOnceAreAllRecordedAndNeverTwice) {
  std::list<Process> ranks;
  for (int rank = 0; rank < 16; ++rank)
    ranks.emplace_back(record_line({guest(), "pair"}), ProcessOptions{slurm_rank(rank)});
  for (Process& rank : ranks) {
    const Outcome outcome = rank.wait();
    EXPECT_EQ(outcome.status, 0) << outcome.err;
  }
  std::size_t lanes = 0;
  std::map<Nanos, Nanos> spans;
  for (const auto& file : list_node_files(run)) {
    const Recording part = read_node_file(file);
    EXPECT_TRUE(part.complete);
    lanes += part.timeline.lanes.size();
    spans[part.start.value()] = part.end.value();
  }
  EXPECT_EQ(lanes, 16U);
  Nanos previous_end = 0;
  for (const auto& [start, end] : spans) EXPECT_GT(start, std::exchange(previous_end, end));
}

}  // namespace
}  // namespace wattline::test
