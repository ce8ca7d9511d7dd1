#include <csignal>

#include "base/files.hpp"
#include "base/text.hpp"
#include "record/recorded_run.hpp"

namespace wattline::test {
namespace {

using namespace testing;

Nanos last_reading(const Recording& recording) {
  const auto& readings = recording.inventory.channels.at(0).readings;
  return readings.empty() ? 0 : readings.back().time;
}

/// A recording in progress, whose program goes on when the gate opens.
class Kill : public RecordTest {
 protected:
  void expect_program_runs_on() {
    open_gate();
    EXPECT_TRUE(eventually([&] { return contains(process.output_so_far(), "survived"); }));
  }

  Process process{record_line({guest(), "wait-then-flood", gate})};
  pid_t program = announced_process(process);
  pid_t recorder = child_named(process.pid(), "wattline-record");
  std::filesystem::path rings = ring_folder_of(program);
};

TEST_F(Kill, OfTheRecorderLosesAtMostItsLastSecond) {
  ASSERT_TRUE(eventually([&] {
    const Recording so_far = recorded();
    return so_far.start && last_reading(so_far) > *so_far.start + second;
  }));
  const Nanos killed = monotonic_now();
  ::kill(recorder, SIGKILL);
  expect_program_runs_on();
  const Outcome outcome = process.wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("the recorder died"));

  const Recording recording = recorded();
  EXPECT_FALSE(recording.complete);
  EXPECT_GT(last_reading(recording), killed - second);
  EXPECT_THAT(events_by_lane(recording).at(0), IsSupersetOf({"+early", "-early"}));
  EXPECT_FALSE(exists(rings));
}

TEST_F(Kill, OfRecordLeavesTheRecorderToFollowTheProgram) {
  const pid_t witness = child_named(process.pid(), "signal-witness");
  ::kill(process.pid(), SIGKILL);
  process.wait();
  const Nanos killed = monotonic_now();
  ASSERT_TRUE(eventually([&] { return last_reading(recorded()) > killed + second / 4; }));
  expect_program_runs_on();
  ASSERT_TRUE(eventually([&] { return has_ended(recorder) && has_ended(witness); }));

  const Recording recording = recorded();
  EXPECT_FALSE(recording.complete);
  EXPECT_EQ(recording.exit_status, std::nullopt);
  EXPECT_THAT(warning_codes(recording), Contains("record-killed"));
  EXPECT_THAT(events_by_lane(recording).at(1), ElementsAre("+late", "-late", "."));
  EXPECT_FALSE(exists(rings));
}

TEST_F(Kill, OfBothLeavesARunAndRingsThatTheNextRecordingSweeps) {
  ::kill(process.pid(), SIGKILL);
  ::kill(recorder, SIGKILL);
  expect_program_runs_on();
  ASSERT_TRUE(eventually([&] { return has_ended(recorder); }));
  EXPECT_FALSE(recorded().complete);
  EXPECT_EQ(record({"true"}).status, 125);
  // The main thread shows as a zombie a moment before the others have let go of the locks.
  EXPECT_TRUE(eventually([&] { return record({"true"}, {"--force"}).status == 0 && !exists(rings); }));
}

using Faults = RecordTest;

TEST_F(Faults, AKilledProgramLosesNoEvent) {
  EXPECT_EQ(record({guest(), "burst-then-die"}).status, 137);
  const Recording recording = recorded();
  EXPECT_EQ(recording.exit_status, 137);
  EXPECT_EQ(recording.dropped_events, 0U);
  const auto events = all_events(recording);
  ASSERT_EQ(events.size(), 100'002U);
  EXPECT_EQ(events.back().type, EventType::lane_end);
}

class FullDisk : public RecordTest {
 protected:
  static void expect_only_the_recording_ends(const Words& line, std::string_view cause) {
    const Outcome outcome = Process(line).wait();
    EXPECT_EQ(outcome.status, 9);
    EXPECT_THAT(outcome.out, HasSubstr("survived"));
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("has ended early"), HasSubstr(std::string(cause))));
  }

  Words flood = in_shell("\"$@\" && exit 9", {guest(), "wait-then-flood", "/"});
};

TEST_F(FullDisk, InTheMiddleOfARun) {
  if (!can_mount()) GTEST_SKIP() << "this user cannot make a mount namespace";
  create_directory(run);
  expect_only_the_recording_ends(with_small_disk(run, "16k", record_line(flood)), "No space left");
}

TEST_F(FullDisk, FromTheStart) {
  if (!can_mount()) GTEST_SKIP() << "this user cannot make a mount namespace";
  const auto disk = scratch / "disk";
  create_directory(disk);
  run = disk / "run";
  const std::string fill = "cat /dev/zero >" + shell_quoted((disk / "filler").string()) + "; exec \"$@\"";
  expect_only_the_recording_ends(with_small_disk(disk, "16k", in_shell(fill, record_line(flood))),
                                 "No space left");
}

TEST_F(FullDisk, ThroughAFileSizeLimit) {
  flood.insert(flood.begin(), {"sh", "-c", "ulimit -f unlimited; exec \"$@\"", "sh"});
  expect_only_the_recording_ends(in_shell("ulimit -S -f 16; exec \"$@\"", record_line(flood)),
                                 "File too large");
  EXPECT_FALSE(recorded().complete);
}

TEST_F(FullDisk, WhenEvenTheMessageCannotBeWritten) {
  EXPECT_EQ(Process(in_shell("ulimit -f 0; exec \"$@\"", record_line({"sh", "-c", "exit 9"}))).wait().status,
            9);
  EXPECT_FALSE(exists(run));
}

}  // namespace
}  // namespace wattline::test
