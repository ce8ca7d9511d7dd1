#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "sensors/discovery.hpp"
#include "support/scratch.hpp"

namespace wattline::test {

/// The folder that holds the stand-ins of a "current" or an "old" driver.
std::filesystem::path stand_in_folder(const std::string& driver = "current");

/// A test fixture: a sysfs tree and stand-in GPUs, and what discovery makes of them.
class SimulatedNode : public ::testing::Test {
 protected:
  SimulatedNode();

  /// `zone` is a path below the powercap class.
  void add_rapl_zone(const std::string& zone, const std::string& name,
                     std::int64_t range_uj = 262'143'328'850) const;
  void add_hwmon_rail(const std::string& label, double watts, const std::string& below = "device/");
  /// 300 W in all: Grace takes 100 W, of which its CPU rail has 60 W and SysIO 10 W.
  void add_grace_socket(int socket, bool with_module);
  /// Gives the card's device folder, relative to the root. An empty value leaves its file out.
  std::string add_amd_card(int number, const std::string& address, const std::string& device_id,
                           const std::string& table) const;
  /// Parts are "" for the node, "cpu_", "memory_" and "accel0_".
  void set_cray_part(const std::string& part, double joules, double watts) const;
  /// `gpus` is a JSON list; see stand_ins/simulated_gpus.hpp.
  void set_nvidia_gpus(const std::string& gpus) const;

  void discover();
  /// Each meter as "id", or "id < parent".
  std::vector<std::string> tree() const;
  std::vector<std::string> counted() const;
  std::vector<std::string> channels_of(const std::string& meter) const;
  /// The sources that say the total lacks their hardware.
  std::vector<std::string> unmeasured() const;
  /// The reasons and remedies of a source, as one text.
  std::string absence(const std::string& source) const;

  const Meter& meter(const std::string& id) const;
  ChannelIndex index_of(const std::string& meter, const std::string& name) const;
  const Channel& channel(const std::string& meter, const std::string& name) const;
  /// The sensor that reads a channel.
  Sensor& sensor_of(const std::string& meter, const std::string& name);
  /// Reads until the channel has a new sample.
  Sample sample(const std::string& meter, const std::string& name);
  /// A new reading in the channel's unit. A failed read fails the test.
  double value(const std::string& meter, const std::string& name);

  Scratch root;
  DiscoveryOptions options;
  NodeSensors node;

 private:
  int hwmon_count_ = 0;
};

/// Skips its tests in a build without NVIDIA's header.
class NvidiaNode : public SimulatedNode {
 protected:
  void SetUp() override;
};

}  // namespace wattline::test
