#include "record/devices/scout.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "record/devices/remote_sensor.hpp"
#include "record/launch.hpp"
#include "record/process_state.hpp"
#include "sensors/discovery.hpp"
#include "store/metadata.hpp"

namespace wattline {
namespace {

using Type = Message::Type;

/// Only a read shows which channels a sensor has.
bool is_wanted(Sensor& sensor, const ChannelMap& map) {
  std::vector<Sample> samples;
  sensor.read(samples);
  return std::ranges::any_of(samples,
                             [&](const Sample& sample) { return map.at(sample.channel).has_value(); });
}

void scout(const RecordOptions& options, const RunTarget& target, const Link& rank) {
  if (!may_have_gpus(options.sysroot)) return;
  const Environment environment = current_environment();
  const NodeSensors node = discover_sensors({options.sysroot, environment, true});
  Link link = connect_to_recorder(target.lock);
  link.send({.type = Type::offer,
             .text = encode_inventory(node.inventory),
             .number = launcher_rank_in(environment).value_or(-1)});
  const auto answer = link.receive();
  if (!answer || answer->type != Type::wanted) return;
  const ChannelMap map = decode_channel_map(answer->text);
  if (std::ranges::none_of(map, [](const auto& index) { return index.has_value(); })) return;

  std::vector<std::jthread> servers;
  for (const auto& sensor : node.sensors) {
    if (!is_wanted(*sensor, map)) continue;
    Link own = connect_to_recorder(target.lock);
    own.send({.type = Type::sensor});
    if (own.receive()) servers.emplace_back(serve_sensor, std::ref(*sensor), std::cref(map), std::move(own));
  }
  rank.send({.type = Type::started});
}

[[noreturn]] void run_scout(const RecordOptions& options, const RunTarget& target,
                            const Link& rank) noexcept {
  become_helper("wattline-sensor", {rank.descriptor()});
  try {
    scout(options, target, rank);
  } catch (const std::exception&) {
    ::_exit(1);  // The recorder then finds that the rank's devices are not read.
  }
  ::_exit(0);
}

}  // namespace

void lend_devices(const RecordOptions& options, const RunTarget& target) {
  auto [ours, theirs] = Link::make_pair();
  const pid_t process = ::fork();
  if (process < 0) return;
  if (process == 0) run_scout(options, target, theirs);
  theirs.close();
  // Beyond discovery's own patience, a driver hangs, and the program is to run regardless.
  constexpr int patience_ms = 45'000;
  if (readable_within(ours.descriptor(), patience_ms) && !ours.receive()) ::waitpid(process, nullptr, 0);
}

}  // namespace wattline
