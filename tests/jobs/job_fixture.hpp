#pragma once

#include <set>

#include "base/files.hpp"
#include "base/formatted.hpp"
#include "base/text.hpp"
#include "sensors/commands/node_commands.hpp"

namespace wattline::test {

using Words = std::vector<std::string>;

inline Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// One field of each row.
template <typename Value = std::string>
std::vector<Value> column(const Json& rows, const char* key) {
  std::vector<Value> values;
  for (const Json& row : rows) values.push_back(row.at(key).get<Value>());
  return values;
}

inline Words codes_in(const Json& report) {
  return column(report.at("warnings"), "code");
}

inline std::string message_of(const Json& report, const std::string& code) {
  for (const Json& warning : report.at("warnings")) {
    if (warning.at("code") == code) return warning.at("message");
  }
  return "";
}

/// The counted meters as "node/id", each as often as it has a row.
inline Words counted_in(const Json& report) {
  Words meters;
  for (const Json& meter : report.at("meters")) {
    if (meter.at("counted"))
      meters.push_back(meter.at("node").get<std::string>() + '/' + meter.at("id").get<std::string>());
  }
  return meters;
}

/// Reports a run, and checks that meters, regions, nodes and steps each add up to its total.
inline Json balanced_report(const std::string& run, const Words& flags = {}) {
  Json report = json_of(run_wattline(Words{"report", run, "--json"} + flags));
  if (report.at("energy_j").is_null()) return report;
  const auto sum = [&](const char* list, const char* key) {
    double joules = 0;
    for (const Json& row : report.at(list)) {
      if (row.value("counted", true) && !row.at(key).is_null()) joules += row.at(key).get<double>();
    }
    return joules;
  };
  const double total = report.at("energy_j");
  for (const char* list : {"meters", "nodes", "steps"})
    EXPECT_NEAR(sum(list, "energy_j"), total, total * 1e-9) << list;
  EXPECT_NEAR(sum("regions", "exclusive_j") + report.at("unattributed_j").get<double>(), total, total * 1e-9);
  return report;
}

inline bool is_installed(const std::string& tool) {
  return Process({"sh", "-c", "command -v " + tool}).wait().status == 0;
}

/// Every node draws a steady 100 W, on the meter grace0.
class JobTest : public SimulatedNode {
 protected:
  JobTest() {
    add_hwmon_rail("Grace Power Socket 0", 100);
    root.write("sys/devices/system/cpu/online", "0\n");
  }

  Words record_line(const Words& flags = {}) const {
    return Words{wattline_command(), "record", "-o", run, "--sysroot", root.path()} + flags + Words{"--"};
  }
  /// The same, for a script.
  std::string record_text() const {
    Words quoted = record_line();
    std::ranges::transform(quoted, quoted.begin(), shell_quoted);
    return join(quoted, " ");
  }
  /// A program with a region, which ends only when `count` of them have started.
  Words meeting(int count, const std::string& name = "meeting") const {
    std::filesystem::create_directory(root / name);
    const std::string script = formatted(
        R"sh(touch "$0/$$"; until [ "$(ls "$0" | wc -l)" -ge {} ]; do sleep 0.02; done; sleep 0.2; exec "$1" pair)sh",
        count);
    return {"sh", "-c", script, root / name, binary_dir() / "tests/bin/region_guest"};
  }
  std::string script(const std::string& name, const std::string& body) const {
    const auto file = root.write(name, "#!/bin/sh\nset -e\n" + body + '\n');
    std::filesystem::permissions(file, std::filesystem::perms::owner_exec,
                                 std::filesystem::perm_options::add);
    return file;
  }
  static Outcome succeeds(const Words& command, const ProcessOptions& options = {}) {
    Outcome outcome = Process(command, options).wait();
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    return outcome;
  }
  /// That no joule is counted twice or lost, on any node.
  static void expect_100_watts(const Json& report) {
    for (const Json& meter : report.at("meters")) {
      if (!meter.at("counted")) continue;
      EXPECT_NEAR(meter.at("mean_power_w"), 100, 1e-3);
      EXPECT_LE(meter.at("covered_s"), report.at("duration_s").get<double>() + 1e-5);
    }
  }

  std::string run = root / "run";
  Environment as_root_too{{"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                          {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
                          {"OMPI_MCA_rmaps_base_oversubscribe", "1"}};
};

}  // namespace wattline::test
