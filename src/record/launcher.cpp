#include "record/launcher.hpp"

#include <poll.h>

#include <algorithm>
#include <array>

#include "record/blocked_signals.hpp"
#include "record/process_state.hpp"
#include "record/program.hpp"
#include "record/signal_relay.hpp"
#include "record/tracing/traced_command.hpp"

namespace wattline {
namespace {

/// Sleeps until a signal or word from the recorder comes.
void wait_for_news(const BlockedSignals& signals, Membership& membership, std::optional<Nanos> longest) {
  std::array<pollfd, 2> watched{{{signals.descriptor(), POLLIN, 0}, {membership.descriptor(), POLLIN, 0}}};
  const timespec timeout{longest.value_or(0) / second, longest.value_or(0) % second};
  ::ppoll(watched.data(), watched.size(), longest ? &timeout : nullptr, nullptr);
  membership.check();
}

std::optional<std::filesystem::path> leave(Membership& membership, int status) {
  // Signals that were meant for the program may still trickle in. Only a recorder that hangs can be left.
  if (membership.descriptor() >= 0 && !readable_within(membership.descriptor(), 5000))
    exit_on_interrupt(status);
  return membership.leave();
}

RecordOutcome record_command(const RecordOptions& options, Membership& membership, const Notify& notify) {
  const BlockedSignals signals;
  const TracedCommand traced = plan_traced_command(options, current_environment(), membership.ring_folder());
  for (const std::string& line : traced.advice) notify(line);
  Program program(traced.words, traced.injection.variables, signals);
  // After the program, so that the witness never has a signal which the program was too late for.
  SignalRelay relay(signals, program.id());
  membership.announce(program.id());
  const auto failure = program.start();
  if (failure) {
    notify(failure->message);
    membership.report_end(monotonic_now(), failure->status, false);
  } else {
    membership.report_start();
  }

  std::optional<int> status = failure ? failure->status : program.exit_status();
  while (!status) {
    wait_for_news(signals, membership, relay.undecided() ? std::optional(2 * millisecond) : std::nullopt);
    relay.relay();
    status = program.exit_status();
  }
  if (!failure) membership.report_end(monotonic_now(), status);
  RecordOutcome outcome{.exit_status = *status, .node_file = leave(membership, *status)};
  program.reap();
  return outcome;
}

bool ends_sampling(int signal) {
  struct sigaction action{};
  ::sigaction(signal, nullptr, &action);
  const bool under_nohup = signal == SIGHUP && action.sa_handler == SIG_IGN;
  return signal == SIGINT || signal == SIGTERM || signal == SIGQUIT || (signal == SIGHUP && !under_nohup);
}

RecordOutcome record_sensors(Nanos duration, Membership& membership) {
  const BlockedSignals signals;
  Nanos end = membership.announce(0) + duration;
  membership.report_start();
  while (!membership.recording_failed() && monotonic_now() < end) {
    wait_for_news(signals, membership, std::max<Nanos>(0, end - monotonic_now()));
    while (const auto signal = signals.next()) {
      if (ends_sampling(signal->number)) end = std::min(end, monotonic_now());
      if (signal->number == SIGTSTP) std::raise(SIGSTOP);
    }
  }
  membership.report_end(end, std::nullopt);
  const auto node_file = leave(membership, exit_record_failed);
  return {.exit_status = membership.recording_failed() ? exit_record_failed : 0, .node_file = node_file};
}

}  // namespace

RecordOutcome launch_and_record(const RecordOptions& options, const Notify& notify) {
  occupy_closed_standard_descriptors();
  const RunTarget target = choose_run_target(options, current_environment());
  Membership membership(options, target, notify);
  RecordOutcome outcome = options.duration ? record_sensors(*options.duration, membership)
                                           : record_command(options, membership, notify);
  outcome.run = target.shown;
  outcome.may_span_nodes = target.launch.has_value();
  exit_on_interrupt(outcome.exit_status);
  return outcome;
}

}  // namespace wattline
