#include <gmock/gmock.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/formatted.hpp"
#include "store/node_encoder.hpp"
#include "store/run_folder.hpp"
#include "support/process.hpp"

namespace wattline::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

constexpr Nanos new_year = 1'767'225'600 * second;

struct SimulatedNode {
  std::string name = "n1";
  std::int64_t watts = 100;
  std::string region = "solve";
  Nanos boot = 500 * second;  ///< The monotonic time at which it starts.
  Origin origin = Origin::measured;
};

class ReportCommand : public testing::Test {
 protected:
  /// Ten seconds of steady power from the start of 2026, with one region from 2 s to 6 s.
  fs::path write_node(const SimulatedNode& node) {
    NodeEncoder encoder(
        {.node = node.name, .command = {"./app", "two words"}},
        {.meters = {{.id = "package0", .kind = MeterKind::package, .origin = node.origin}},
         .channels = {
             {.meter = "package0", .name = "counter", .quantity = Quantity::energy, .scale = 1e-3}}});
    encoder.add_clock_pair(Clock::unix_time, new_year, node.boot);
    encoder.mark_start(node.boot);
    for (std::int64_t ms = 0; ms <= 10'000; ms += 10)
      encoder.add_reading(0, node.boot + ms * millisecond, node.watts * ms);
    const ActivityIndex region = encoder.define_activity({node.region});
    const std::vector<RawEvent> events{{node.boot + 2 * second, region, EventType::begin},
                                       {node.boot + 6 * second, region, EventType::end}};
    encoder.add_events(encoder.define_lane({}), Clock::monotonic, events);
    encoder.mark_end(node.boot + 10 * second, 0);
    encoder.mark_complete();
    create_run_folder(run);
    return scratch.write(node_file_path(run, "0", node.name), encoder.take_bytes());
  }

  fs::path write_log(const std::string& name, int watts) {
    std::string table = "time_s,power_w\n";
    for (int time = 0; time <= 10; ++time) table += formatted("{},{}\n", time, watts);
    return scratch.write(name, table);
  }

  static json report(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"report", "--json"});
    const Outcome outcome = run_wattline(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return json::parse(outcome.out);
  }

  static void expect_refusal(const std::vector<std::string>& arguments, const std::string& cause) {
    const Outcome outcome = run_wattline(arguments);
    EXPECT_EQ(outcome.status, 2) << cause;
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
  }

  Scratch scratch;
  fs::path run = scratch / "run";
};

TEST_F(ReportCommand, JsonHasTheFieldsThatScriptsRelyOn) {
  write_node({});
  const json result = report({run});
  EXPECT_EQ(result.at("schema"), "wattline.report/1");
  EXPECT_EQ(result.at("warnings"), json::array());
  EXPECT_EQ(result.at("origin"), "measured");
  EXPECT_EQ(result.at("complete"), true);
  EXPECT_EQ(result.at("dropped_events"), 0);
  EXPECT_EQ(result.at("work"), nullptr);
  EXPECT_EQ(result.at("groups"), json::array());
  EXPECT_EQ(result.at("ranks"), json::array());
  EXPECT_NEAR(result.at("duration_s"), 10, 1e-9);
  EXPECT_NEAR(result.at("energy_j"), 1000, 1e-6);
  EXPECT_NEAR(result.at("unattributed_j"), 600, 1e-6);

  const json& meter = result.at("meters").at(0);
  EXPECT_EQ(meter.at("id"), "package0");
  EXPECT_EQ(meter.at("node"), "n1");
  EXPECT_EQ(meter.at("kind"), "package");
  EXPECT_EQ(meter.at("parent"), nullptr);
  EXPECT_EQ(meter.at("counted"), true);
  EXPECT_NEAR(meter.at("mean_power_w"), 100, 1e-6);
  EXPECT_NEAR(meter.at("update_period_s"), 0.01, 1e-9);

  const json& region = result.at("regions").at(0);
  EXPECT_EQ(region.at("name"), "solve");
  EXPECT_EQ(region.at("kind"), "region");
  EXPECT_EQ(region.at("calls"), 1);
  EXPECT_EQ(region.at("verdict"), "measured");
  EXPECT_NEAR(region.at("low_j"), 399, 0.9);
  EXPECT_NEAR(region.at("high_j"), 401, 0.9);
  EXPECT_NEAR(region.at("above_idle_j"), 0, 1e-3);
  EXPECT_NEAR(region.at("time_s"), 4, 1e-9);
  EXPECT_NEAR(region.at("exclusive_j"), 400, 1e-6);
  EXPECT_NEAR(region.at("by_meter").at("package0"), 400, 1e-6);
  EXPECT_EQ(result.at("nodes").at(0).at("started"), "2026-01-01T00:00:00.000Z");
}

TEST_F(ReportCommand, TheTerminalGoesFromHeadlineToNextCommand) {
  write_node({});
  EXPECT_THAT(run_wattline({"report", run}).out,
              testing::MatchesRegex(
                  "1000.0 J measured over 10 s, 100.0 W on average\n./app 'two words', on n1.*"
                  "Meters.*package0 +1000.0 .*Regions.*solve +region +1 +4.000 +400.0 +0.2% +400.0 +[<0-9.]+ "
                  "+100.0 +40.0% +measured.*"
                  "unattributed. +600.0 .*Next: wattline report .*"));
}

TEST_F(ReportCommand, ModelledEnergyIsNeverCalledMeasured) {
  write_node({.origin = Origin::modelled});
  const std::string text = run_wattline({"report", run}).out;
  EXPECT_THAT(text, HasSubstr("J modelled over"));
  EXPECT_THAT(text.substr(0, text.find("Warnings")), Not(HasSubstr("measured")));
  EXPECT_EQ(report({run}).at("regions").at(0).at("origin"), "modelled");
}

TEST_F(ReportCommand, UsersTextStaysText) {
  write_node({.name = "n\x1b[2J", .region = "\x1b]0;x\a\n\xff" + std::string(4096, 'T')});
  const std::string text = run_wattline({"report", run}).out;
  EXPECT_EQ(text.find_first_of("\x1b\a\xff"), std::string::npos);
  EXPECT_LT(text.size(), 2000);
  const json first = report({run});
  EXPECT_THAT(first.at("regions").at(0).at("name").get<std::string>(),
              testing::StartsWith("\x1b]0;x\a\n\\xffTTT"));
}

TEST_F(ReportCommand, NodesAddUpWhateverTheirClocksRead) {
  write_node({});
  write_node({.name = "n2", .watts = 50, .boot = 9000 * second});
  const json whole = report({run});
  EXPECT_NEAR(whole.at("energy_j"), 1500, 1e-6);
  EXPECT_NEAR(whole.at("duration_s"), 10, 1e-9);
  EXPECT_EQ(whole.at("regions").at(0).at("calls"), 2);
  EXPECT_NEAR(report({run, "--from", "5s"}).at("regions").at(0).at("energy_j"), 150, 1e-6);
}

TEST_F(ReportCommand, AnUnreadableNodeIsNamedAndTheRestReported) {
  write_node({});
  scratch.write(node_file_path(run, "0", "dead"), "");
  const json result = report({run});
  EXPECT_EQ(result.at("complete"), false);
  EXPECT_THAT(result.at("warnings").at(0).at("message").get<std::string>(), HasSubstr("dead"));
  EXPECT_NEAR(result.at("energy_j"), 1000, 1e-6);
}

TEST_F(ReportCommand, AWindowTakesTimesSinceTheStartOrDates) {
  write_node({});
  EXPECT_NEAR(report({run, "--from", "1", "--to", "3500ms"}).at("energy_j"), 250, 1e-6);
  EXPECT_NEAR(report({run, "--to", "2026-01-01T01:00:03+01:00"}).at("energy_j"), 300, 1e-6);
  EXPECT_NEAR(report({run, "--from", "1767225608"}).at("energy_j"), 200, 1e-6);
  EXPECT_NEAR(report({run}).at("energy_j"), 1000, 1e-6);
  expect_refusal({"report", run, "--from", "1h"}, "no energy readings between");
  expect_refusal({"report", run, "--from", "3", "--to", "2"}, "not before");
  expect_refusal({"report", run, "--from", "soon"}, "neither a time");
}

TEST_F(ReportCommand, ATableOfRegionsAppliesToARun) {
  write_node({});
  const json regions =
      report({run, "--regions", scratch.write("r.csv", "name,start,end\nphase,1,4\n")}).at("regions");
  ASSERT_EQ(regions.size(), 1);
  EXPECT_NEAR(regions.at(0).at("energy_j"), 300, 1e-6);
}

TEST_F(ReportCommand, ASummaryIsUsedOnlyWhileItMatchesItsNodeFile) {
  const fs::path node = write_node({});
  const json fresh = report({run});
  ASSERT_TRUE(fs::exists(summary_path(node)));

  // Same size and date, no content: only the summary can give the answer.
  const auto written = fs::last_write_time(node);
  scratch.write(node, std::string(fs::file_size(node), 'x'));
  fs::last_write_time(node, written);
  EXPECT_EQ(report({run}), fresh);

  write_node({.watts = 30});
  EXPECT_NEAR(report({run}).at("energy_j"), 300, 1e-6);
  scratch.write(summary_path(node), "rubbish");
  EXPECT_NEAR(report({run}).at("energy_j"), 300, 1e-6);
}

TEST_F(ReportCommand, SeveralLogsAddUpButOneLogNeverCountsTwice) {
  const fs::path first = write_log("a.csv", 100);
  const json both = report({first, write_log("b.csv", 20)});
  EXPECT_NEAR(both.at("energy_j"), 1200, 1e-6);
  EXPECT_EQ(both.at("warnings").at(0).at("code"), "logs-added");
  expect_refusal({"report", first, write_log("copy.csv", 100)}, "would count twice");
}

TEST_F(ReportCommand, BadInputGetsOneMessageAndStatusTwo) {
  expect_refusal({}, "required");
  expect_refusal({"repot"}, "unknown command 'repot'");
  expect_refusal({"report"}, "required");
  expect_refusal({"report", "--bogus"}, "unknown flag '--bogus'");
  expect_refusal({"report", scratch / "absent"}, "absent");
  expect_refusal({"report", scratch.write("empty", "")}, "empty");
  expect_refusal({"report", wattline_command()}, wattline_command());
  expect_refusal({"report", scratch.path()}, scratch.path());
  expect_refusal({"report", write_log("a.csv", 1), "--interval", "0"}, "--interval");
  expect_refusal({"report", write_log("a.csv", 1), "--utc-offset", "east"}, "--utc-offset");
  create_run_folder(run);
  expect_refusal({"report", run}, "holds no recording");
  write_node({});
  expect_refusal({"report", run, write_log("a.csv", 1)}, "cannot be added");
}

}  // namespace
}  // namespace wattline::test
