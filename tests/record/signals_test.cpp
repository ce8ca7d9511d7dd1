#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "base/files.hpp"
#include "base/text.hpp"
#include "record/recorded_run.hpp"

namespace wattline::test {
namespace {

using namespace testing;

const std::vector<int> usual_signals{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM};

class Signals : public RecordTest {
 protected:
  std::vector<std::int64_t> log() const { return numbers_in(read_file(log_file).value_or("")); }

  pid_t await_program() const {
    if (!eventually([&] { return !log().empty(); })) throw std::runtime_error("the guest did not start");
    return static_cast<pid_t>(log().front());
  }

  /// Expects `signal` once. `record` passes signals on in order, so a second copy would come ahead of a
  /// marker that is sent to it afterwards.
  void expect_once(int signal, pid_t record) {
    ASSERT_TRUE(eventually([&] { return log().size() > seen_; })) << "signal " << signal << " did not come";
    ::kill(record, SIGRTMIN);
    ASSERT_TRUE(eventually([&] { return log().back() == SIGRTMIN; }));
    const auto all = log();
    EXPECT_THAT(std::span(all).subspan(std::exchange(seen_, all.size())), ElementsAre(signal, SIGRTMIN));
  }

  void expect_recording_ends_with_program(Process& process) {
    EXPECT_FALSE(recorded().complete);
    ::kill(await_program(), SIGRTMAX);
    EXPECT_EQ(process.wait().status, 7);
    EXPECT_TRUE(recorded().complete);
    EXPECT_EQ(recorded().exit_status, 7);
  }

  std::string log_file = scratch / "log";
  Words program{guest("signal_guest"), log_file};

 private:
  std::size_t seen_ = 1;
};

TEST_F(Signals, SentToRecordOrItsGroupComeOnce) {
  Process process(record_line(program));
  await_program();
  for (const int signal : usual_signals) {
    for (const pid_t target : {process.pid(), -process.pid(), process.pid()}) {
      ::kill(target, signal);
      expect_once(signal, process.pid());
    }
  }
  expect_recording_ends_with_program(process);
}

TEST_F(Signals, SentToEveryProcessOfTheJobComeOnce) {
  Process process(record_line(program));
  const std::vector<pid_t> job{await_program(), child_named(process.pid(), "wattline-record"),
                               child_named(process.pid(), "signal-witness"), process.pid()};
  for (const int signal : usual_signals) {
    for (const pid_t target : job) ::kill(target, signal);
    expect_once(signal, process.pid());
  }
  expect_recording_ends_with_program(process);
}

TEST_F(Signals, SentToRecordAndThenItsGroupAsTimeoutDoesComeOnce) {
  Process process(record_line(program));
  await_program();
  for (const int signal : usual_signals) {
    ::kill(process.pid(), signal);
    ::kill(-process.pid(), signal);
    expect_once(signal, process.pid());
  }
  expect_recording_ends_with_program(process);
}

TEST_F(Signals, ReachAProgramThatHasLeftTheGroup) {
  program.emplace_back("leave");
  Process process(record_line(program));
  await_program();
  for (const pid_t target : {process.pid(), -process.pid()}) {
    ::kill(target, SIGTERM);
    expect_once(SIGTERM, process.pid());
  }
  expect_recording_ends_with_program(process);
}

TEST_F(Signals, TheWitnessDoesNotAnswerToWattlinesName) {
  Process process(record_line(program));
  await_program();
  const pid_t witness = child_named(process.pid(), "signal-witness");
  EXPECT_THAT(read_file("/proc/" + std::to_string(witness) + "/cmdline").value(), Not(HasSubstr("wattline")));
  expect_recording_ends_with_program(process);
  EXPECT_TRUE(has_ended(witness));
}

TEST_F(Signals, OneThatKillsTheProgramIsItsStatus) {
  Process process(record_line({guest(), "wait", gate}));
  announced_process(process);
  ::kill(process.pid(), SIGTERM);
  EXPECT_EQ(process.wait().status, 128 + SIGTERM);
  EXPECT_TRUE(recorded().complete);
}

TEST_F(Signals, FromATerminalComeOnceAndJobControlWorks) {
  const UniqueFd terminal(::posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC));
  ASSERT_TRUE(terminal && ::unlockpt(terminal.get()) == 0);
  const auto type = [&](std::string_view keys) { ASSERT_TRUE(write_all(terminal.get(), keys)); };
  // A session leader that opens a terminal makes it its own.
  Process shell(in_shell("exec sh -i <\"$1\" >\"$1\" 2>&1", {::ptsname(terminal.get())}));
  std::string line;
  for (const std::string& word : record_line(program)) line += shell_quoted(word) + " ";
  type(line + "; echo $? >>" + shell_quoted(gate) + "\n");
  const pid_t running = await_program();
  const pid_t record = child_named(shell.pid(), "wattline");
  const auto statuses = [&] { return numbers_in(read_file(gate).value_or("")); };

  type("\x03");
  expect_once(SIGINT, record);
  type("\x1c");
  expect_once(SIGQUIT, record);

  type("\x1a");
  ASSERT_TRUE(eventually([&] { return statuses().size() == 1; }));
  EXPECT_EQ(state_of(running), 'T');
  EXPECT_EQ(state_of(record), 'T');
  type("fg; echo $? >>" + shell_quoted(gate) + "\n");
  ASSERT_TRUE(eventually([&] { return state_of(running) != 'T'; }));
  type("\x03");
  expect_once(SIGINT, record);

  ::kill(running, SIGRTMAX);
  ASSERT_TRUE(eventually([&] { return statuses().size() == 2; }));
  EXPECT_THAT(statuses(), ElementsAre(128 + SIGTSTP, 7));
  EXPECT_TRUE(recorded().complete);
}

}  // namespace
}  // namespace wattline::test
