#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "base/formatted.hpp"
#include "base/text.hpp"
#include "support/process.hpp"

namespace wattline::test {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

inline std::string test_program(const std::string& name) {
  return binary_dir() / "tests/bin" / name;
}

inline std::string test_library(const std::string& name) {
  return binary_dir() / "tests/lib" / ("lib" + name + ".so");
}

inline Words operator+(Words first, const Words& rest) {
  first.insert(first.end(), rest.begin(), rest.end());
  return first;
}

/// `program`, and the words of `steps`.
inline Words with_steps(Words program, std::string_view steps) {
  for (const std::string_view step : split(steps, ' ')) program.emplace_back(step);
  return program;
}

/// A copy of wattline whose ROCm probe fits the stand-in SDK, on a simulated node with the stand-in's GPUs:
/// gpu0 is an MI250X at 400 W, and gpu1 a card in two partitions at 600 W.
class InstalledCopy : public testing::Test {
 protected:
  explicit InstalledCopy(const std::string& folder = "wattline") : prefix(scratch / folder) {
    install(wattline_command(), "bin/wattline");
    install(test_library("wattline-rocm-for-stand-in"), "lib/libwattline-rocm.so");
    for (const auto& file : std::filesystem::directory_iterator(binary_dir() / "lib"))
      install(file, "lib" / file.path().filename());
    add_card(0, "0000:c1:00.0", "0x740c", 400);
    add_card(1, "0000:c6:00.0", "0x740c", 0);
    add_card(2, "0001:1b:00.0", "0x74a1", 600);
    int node = 0;
    for (const int place : {0xc100, 0xc600, 0x11b00, 0x11b01}) {
      scratch.write(formatted("root/sys/class/kfd/kfd/topology/nodes/{}/properties", ++node),
                    formatted("simd_count 4\nlocation_id {}\ndomain {}\n", place & 0xffff, place >> 16));
    }
  }

  std::string command() const { return prefix / "bin/wattline"; }

  /// All before the program.
  Words record_words(const Words& flags = {}) const {
    return Words{command(), "record", "--force", "-o", scratch / "run", "--sysroot", scratch / "root"} +
           flags + Words{"--"};
  }

  /// Runs a command line that records, and reads the `report`.
  Outcome run(const Words& line, const Environment& environment = {}) {
    const Outcome outcome = Process(line, {environment}).wait();
    const Outcome reported = run_wattline({"report", "--json", scratch / "run"});
    EXPECT_EQ(reported.status, 0) << outcome.err << reported.err;
    report = Json::parse(reported.out);
    return outcome;
  }

  Outcome record(const Words& program, const Environment& environment = {}) {
    return run(record_words() + program, environment);
  }

  /// Each row as "name xCALLS".
  Words rows() const {
    Words found;
    for (const Json& entry : report.at("regions"))
      found.push_back(formatted("{} x{}", entry.at("name").get<std::string>(), entry.at("calls").get<int>()));
    return found;
  }

  Json row(const std::string& name) const {
    for (const Json& entry : report.at("regions")) {
      if (entry.at("name") == name) return entry;
    }
    throw std::runtime_error("no row " + name + " in " + report.at("regions").dump());
  }

  /// The messages that have this code.
  std::string warning(const std::string& code) const {
    std::string messages;
    for (const Json& entry : report.at("warnings")) {
      if (entry.at("code") == code) messages += entry.at("message");
    }
    return messages;
  }

  void expect_totals() const {
    EXPECT_NEAR(report.at("energy_j").get<double>() / report.at("duration_s").get<double>(), 1000, 1);
  }

  Scratch scratch;
  std::filesystem::path prefix;
  Json report;

 private:
  /// Not by a symbolic link, through which the command and the probes would find the build's folder.
  void install(const std::filesystem::path& file, const std::filesystem::path& place) const {
    if (std::filesystem::exists(prefix / place)) return;
    std::filesystem::create_directories((prefix / place).parent_path());
    std::error_code on_another_disk;
    std::filesystem::create_hard_link(file, prefix / place, on_another_disk);
    if (on_another_disk) std::filesystem::copy_file(file, prefix / place);
  }

  void add_card(int number, const char* address, const char* model, int watts) const {
    const std::string folder = formatted("root/sys/class/drm/card{}/device/", number);
    scratch.write(folder + "vendor", "0x1002\n");
    scratch.write(folder + "device", model);
    scratch.write(folder + "uevent", formatted("PCI_SLOT_NAME={}\n", address));
    if (watts > 0) scratch.write(folder + "hwmon/hwmon0/power1_input", formatted("{}000000\n", watts));
  }
};

}  // namespace wattline::test
