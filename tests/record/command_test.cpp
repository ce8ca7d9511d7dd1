#include <csignal>

#include "base/files.hpp"
#include "base/text.hpp"
#include "record/recorded_run.hpp"
#include "store/run_folder.hpp"

namespace wattline::test {
namespace {

using namespace testing;
namespace fs = std::filesystem;
using Record = RecordTest;

void expect_one_message(const Outcome& outcome, int status, const std::string& part) {
  EXPECT_EQ(outcome.status, status);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, AllOf(StartsWith("wattline: "), HasSubstr(part)));
  EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
}

TEST_F(Record, LeavesStreamsArgumentsAndStatusToTheProgram) {
  const Words command = in_shell("cat; printf '<%s>' \"$@\"; exit 3", {"[a,b]", "", "--", "--force", "++"});
  const Outcome outcome = record(command, {}, {.input = "input"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_EQ(outcome.out, "input<[a,b]><><--><--force><++>");
  EXPECT_THAT(outcome.err, HasSubstr("wattline report " + run.string()));

  const Recording recording = recorded();
  EXPECT_TRUE(recording.complete);
  EXPECT_EQ(recording.exit_status, 3);
  EXPECT_EQ(recording.provenance.command, command);
  EXPECT_THAT(recording.provenance.properties,
              IsSupersetOf({Key("kernel"), Key("cpu_model"), Key("interval_s"), Key("working_folder"),
                            Key("wattline_version")}));
  EXPECT_NEAR(to_seconds(recording.unix_offset.value()), to_seconds(unix_now() - monotonic_now()), 1);
  const auto& readings = recording.inventory.channels.at(0).readings;
  EXPECT_LE(readings.front().time, recording.start);
  EXPECT_GE(readings.back().time, recording.end);
}

TEST_F(Record, GivesTheProgramWhatItWouldHaveInherited) {
  const std::string setup = "exec env --ignore-signal=USR1,CHLD --block-signal=USR2 \"$@\" 7</dev/null <&-";
  for (const Words& show : {Words{"grep", "^Sig[BI]", "/proc/self/status"}, Words{"ls", "/proc/self/fd"}}) {
    const Outcome alone = Process(in_shell(setup, show)).wait();
    const Outcome under_record = Process(in_shell(setup, record_line(show, {"--force"}))).wait();
    ASSERT_NE(alone.out, "");
    EXPECT_EQ(under_record.out, alone.out);
    EXPECT_EQ(under_record.status, 0);
  }
}

TEST_F(Record, TheRecorderStandsApartFromTheJob) {
  const auto held = scratch.write("held", "");
  Process process(
      in_shell("exec \"$@\" 7<" + shell_quoted(held.string()), record_line({guest(), "wait", gate})));
  EXPECT_EQ(::getpgid(announced_process(process)), process.pid());
  const pid_t recorder = child_named(process.pid(), "wattline-record");
  EXPECT_EQ(::getsid(recorder), recorder);
  const fs::path descriptors = "/proc/" + std::to_string(recorder) + "/fd";
  for (const char* standard : {"0", "1", "2"}) EXPECT_EQ(read_symlink(descriptors / standard), "/dev/null");
  std::error_code closed;
  EXPECT_NE(read_symlink(descriptors / "7", closed), held);
  open_gate();
  process.wait();
  EXPECT_TRUE(has_ended(recorder));
}

TEST_F(Record, StoresOnlyAllowedVariables) {
  const Environment added{{"API_TOKEN", "hunter2"}, {"SLURM_JWT", "hunter2"}, {"OMP_NUM_THREADS", "4"}};
  ASSERT_EQ(record({guest(), "pair"}, {}, {.environment = added}).status, 0);
  EXPECT_THAT(recorded().provenance.environment,
              AllOf(Contains(Pair("OMP_NUM_THREADS", "4")), Each(Pair(Ne("PATH"), Ne("hunter2")))));
}

TEST_F(Record, RefusesBadUsage) {
  expect_one_message(record({"true"}, {"--frobnicate"}), 125, "--frobnicate");
  expect_one_message(record({"true"}, {"--interval", "fast"}), 125, "--interval");
  expect_one_message(record({"true"}, {"--interval", "1ns"}), 125, "too short");
  expect_one_message(record({"true"}, {"--duration", "1s"}), 125, "--duration");
  expect_one_message(record({}, {"true"}), 125, "put -- before");
  expect_one_message(record({}), 125, "nothing to record");
  EXPECT_FALSE(exists(run));
}

TEST_F(Record, ACommandThatCannotStartLeavesNoRun) {
  const std::string no_interpreter = scratch.write("script", "#!/no/such/interpreter\n");
  fs::permissions(no_interpreter, fs::perms::owner_all);
  expect_one_message(record({"no-such-command"}), 127, "no-such-command");
  expect_one_message(record({scratch.write("data", "")}), 126, "Permission denied");
  expect_one_message(record({no_interpreter}), 127, "interpreter");
  EXPECT_FALSE(exists(run));
  EXPECT_EQ(run_wattline({"record", "--", "no-such-command"}, {.folder = sysroot}).status, 127);
  EXPECT_TRUE(fs::is_empty(sysroot));
}

TEST_F(Record, ReplacesAFinishedRunOnlyWithForceAndACommandThatStarts) {
  ASSERT_EQ(record({"echo", "first"}).status, 0);
  const auto notes = scratch.write("run/notes.txt", "mine");
  expect_one_message(record({"echo", "second"}), 125, "--force");
  expect_one_message(record({"no-such-command"}, {"--force"}), 127, "no-such-command");
  EXPECT_THAT(recorded().provenance.command, ElementsAre("echo", "first"));

  ASSERT_EQ(record({"echo", "third"}, {"--force"}).status, 0);
  EXPECT_THAT(recorded().provenance.command, ElementsAre("echo", "third"));
  EXPECT_TRUE(exists(notes));
}

TEST_F(Record, NeverReplacesALiveRunUnderAnyName) {
  Process first(record_line({guest(), "wait", gate}));
  announced_process(first);
  create_directory_symlink(run, scratch / "alias");
  run = scratch / "alias/";
  expect_one_message(record({"echo", "second"}, {"--force"}), 125, "still being written");
  open_gate();
  EXPECT_EQ(first.wait().status, 0);
  EXPECT_TRUE(recorded().complete);
}

TEST_F(Record, NeverWritesIntoAForeignFolderOrFile) {
  const auto thesis = scratch.write("run/thesis.tex", "text");
  expect_one_message(record({"echo", "ran"}, {"--force"}), 125, "not a run");
  run = thesis;
  expect_one_message(record({"echo", "ran"}, {"--force"}), 125, "cannot hold a run");
  EXPECT_EQ(read_file(thesis), "text");
}

TEST_F(Record, DefaultNamesNeverCollide) {
  const Words line{wattline_command(), "record", "--", "/bin/true"};
  ASSERT_EQ(
      Process(in_shell("for i in 1 2 3 4; do \"$@\" & done; wait", line), {.folder = sysroot}).wait().status,
      0);
  Words names;
  for (const auto& entry : fs::directory_iterator(sysroot)) {
    EXPECT_THAT(list_node_files(entry), SizeIs(1));
    names.push_back(entry.path().filename());
  }
  EXPECT_THAT(names, AllOf(SizeIs(4), Each(MatchesRegex("true-[0-9]{8}-[0-9]{6}(-[2-4])?\\.wattline"))));
}

TEST_F(Record, SamplesTheSensorsAloneForADuration) {
  ASSERT_EQ(record({}, {"--duration", "300ms"}).status, 0);
  const Recording recording = recorded();
  EXPECT_TRUE(recording.complete);
  EXPECT_EQ(recording.end.value() - recording.start.value(), 300 * millisecond);
  EXPECT_THAT(recording.provenance.command, IsEmpty());
  EXPECT_GE(recording.inventory.channels.at(0).readings.size(), 2U);
}

TEST_F(Record, AnInterruptEndsADurationEarlyWithACompleteRun) {
  for (const int signal : {SIGINT, SIGTERM}) {
    run = scratch / std::to_string(signal);
    Process process(record_line({}, {"--duration", "1h"}));
    ASSERT_TRUE(eventually([&] {
      const auto files = list_node_files(run);
      return !files.empty() && file_size(files[0]) > 0 && recorded().start;
    }));
    ::kill(-process.pid(), signal);
    EXPECT_EQ(process.wait().status, 0);
    EXPECT_TRUE(recorded().complete);
  }
}

}  // namespace
}  // namespace wattline::test
