#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <tuple>

#include "imported.hpp"
#include "support/process.hpp"

namespace wattline::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr Nanos hour = 3600 * second;

TEST(Dates, AreReadInTheirUsualForms) {
  constexpr Nanos expected = 1'689'325'966 * second + 483 * millisecond;
  EXPECT_EQ(parse_date("2023/07/14 10:12:46.483", hour), expected);
  EXPECT_EQ(parse_date("14.07.2023 10:12:46,483", hour), expected);
  EXPECT_EQ(parse_date("2023-07-14T09:12:46.483Z", 5 * hour), expected);
  EXPECT_EQ(parse_date("2023-07-14 03:42:46.483000001 -0530", std::nullopt), expected + 1);
  for (const auto* form :
       {"20230714 10:12:46.483", "20230714T101246.483", "7/14/2023 10:12:46.483 AM",
        "14/07/2023 10:12:46.483", "14-Jul-2023 10:12:46.483", "Fri Jul 14 11:12:46.483 CEST 2023",
        "Fri 14 Jul 2023 09:12:46.483 AM UTC", "Fri, 14 Jul 2023 09:12:46.483 +0000",
        "July 14, 2023 10:12:46.483", "2023-07-14_10-12-46.483"}) {
    EXPECT_EQ(parse_date(form, hour), expected) << form;
  }
  for (const auto* bad : {"01/02/2023 10:00:00", "2023-02-29 10:00:00", "2023-07-14", "2023-07-14 24:00:00",
                          "2023-07-14 13:00:00 PM", ""}) {
    EXPECT_EQ(parse_date(bad, 0), std::nullopt) << bad;
  }
}

TEST(Dates, OffsetsNeedASign) {
  EXPECT_EQ(parse_utc_offset("+01:00"), hour);
  EXPECT_EQ(parse_utc_offset("-8"), -8 * hour);
  EXPECT_EQ(parse_utc_offset("Z"), 0);
  for (const auto* bad : {"1:00", "+25:00", "+01:60", "+01:0", "CET", ""})
    EXPECT_EQ(parse_utc_offset(bad), std::nullopt) << bad;
}

TEST(Dates, LocalTimeRunsOnThroughTheEndOfSummerTime) {
  const Scratch scratch;
  const auto log = scratch.write("log",
                                 "time,power_w\n2023-10-29 02:59:58,10\n2023-10-29 02:59:59,10\n"
                                 "2023-10-29 02:00:00,10\n2023-10-29 02:00:01,10\n");
  const auto regions =
      scratch.write("regions", "name,start,end\nacross,2023-10-29T00:59:59Z,2023-10-29T01:00:01Z\n");
  const Outcome outcome = run_wattline({"report", log, "--regions", regions, "--json"},
                                       {.environment = {{"TZ", "CET-1CEST,M3.5.0,M10.5.0/3"}}});
  const auto report = nlohmann::json::parse(outcome.out);
  EXPECT_NEAR(region_figure(report, "across"), 20, 1e-9);
  EXPECT_EQ(report.at("warnings").at(0).at("code"), "summer-time");
}

TEST(Dates, SummerTimeIsShownWhetherOrNotTheZoneIsKnown) {
  const Scratch scratch;
  const auto spring = scratch.write("spring",
                                    "time,power_w\n2023-03-26 01:59:58,10\n2023-03-26 "
                                    "01:59:59,10\n2023-03-26 03:00:00,10\n2023-03-26 03:00:01,10\n");
  const auto autumn = scratch.write("autumn",
                                    "time,power_w\n2023-10-29 02:59:58,10\n2023-10-29 "
                                    "02:59:59,10\n2023-10-29 02:00:00,10\n2023-10-29 02:00:01,10\n");
  for (const auto& [log, zone, expected] :
       {std::tuple{spring, "CET-1CEST,M3.5.0,M10.5.0/3", 30}, {spring, "UTC0", 20}, {autumn, "UTC0", 30}}) {
    const auto report =
        nlohmann::json::parse(run_wattline({"report", log, "--json"}, {.environment = {{"TZ", zone}}}).out);
    EXPECT_EQ(report.at("energy_j"), expected) << log << zone;
    EXPECT_THAT(report.at("warnings").at(0).at("message").get<std::string>(), HasSubstr("summer time"));
  }
}

TEST(Dates, TimesOfDayRunOnPastMidnight) {
  const Recording recording = imported("time,power_w\n23:59:58,10\n23:59:59,10\n00:00:00,10\n00:00:01,10\n");
  EXPECT_EQ(joules(recording.inventory.channels.at(0)), 30);
  EXPECT_THAT(warning_codes(recording), ElementsAre("midnight"));
  EXPECT_THAT(refusal("time,power_w\n28:52.8,10\n28:53.8,10\n"), HasSubstr("is not a time"));
}

TEST(PowerTable, AGapAndACounterResetAreShown) {
  const Scratch scratch;
  for (const auto& [table, code, expected] :
       {std::tuple{"time_s,power_w\n0,5\n1,5\n2,5\n60,5\n61,5\n", "gap", 15},
        {"time_s,energy_j\n0,900\n1,905\n2,910\n3,2\n4,7\n5,12\n", "counter-reset", 20},
        {"energy_j\n900\n905\n910\n2\n7\n12\n", "counter-reset", 20}}) {
    const auto report = report_of({scratch.write("log", table)});
    EXPECT_EQ(report.at("energy_j"), expected) << table;
    EXPECT_EQ(report.at("warnings").at(0).at("code"), code) << table;
  }
}

TEST(PowerTable, MergedReadingsOfALongLogGiveTheSameReport) {
  std::string table = "time_ms,power_w\n";
  for (int row = 0, time = 0; row < 1'000'100; ++row) {
    time += row % 100'000 <= 1 ? 1001 + row / 1000 : (row % 7777 == 0 ? 1000 : 20);
    table +=
        std::to_string(time) + ',' + (row % 5003 == 5 ? "N/A" : std::to_string(row / 5 * 37 % 701)) + '\n';
  }
  const Scratch scratch;
  const auto log = scratch.write("log", table);
  EXPECT_LT(
      import_recordings(log, {.log = {.totals_only = true}}).at(0).inventory.channels.at(0).readings.size(),
      25'000);
  const auto merged = report_of({log});
  const auto whole = report_of({log, "--from", "0s"});
  for (const char* key : {"energy_j", "duration_s"}) EXPECT_NEAR(merged.at(key), whole.at(key), 1e-3) << key;
  EXPECT_NEAR(merged.at("meters").at(0).at("update_period_s"), 0.1, 1e-3);
  EXPECT_EQ(merged.at("warnings").size(), 2);
  EXPECT_EQ(merged.at("warnings"), whole.at("warnings"));
}

TEST(PowerTable, KeepsEveryValueExact) {
  const auto channel = imported("time_s,power_w\n0,0.01\n0.0001,327.68\n40,0.001\n41,1e20\n42,655.35\n")
                           .inventory.channels.at(0);
  std::vector<double> numbers;
  for (const Reading& reading : channel.readings)
    numbers.insert(numbers.end(), {to_seconds(reading.time), reading.raw});
  EXPECT_THAT(numbers, ElementsAre(0, 0.01, 0.0001, 327.68, 40, 0.001, 41, 1e20, 42, 655.35));
}

TEST(PowerTable, KeepsUnixSecondsExact) {
  const Recording recording = imported("time_s,power_w\n1689325966.123456789,1\n1689325967.000000001,1\n");
  EXPECT_EQ(recording.inventory.channels.at(0).readings.at(0).time, 1'689'325'966'123'456'789);
  EXPECT_EQ(recording.unix_offset, 0);
  EXPECT_EQ(joules("timestamp,power_w\n1689325966000,3\n1689325968000,3\n"), 6);
}

TEST(PowerTable, GivesEachDeviceAMeter) {
  const Recording recording = imported("time_s,device,power_w\n0,a,1\n0,b,10\n2,b,10\n2,a,1\n");
  EXPECT_THAT(meter_outline(recording), ElementsAre("a", "b"));
  EXPECT_EQ(recording.inventory.devices.at(1).meter, "b");
  EXPECT_EQ(joules(recording.inventory.channels.at(1)), 20);
  EXPECT_EQ(recording.unix_offset, std::nullopt);
}

TEST(PowerTable, MissingValuesAreFailuresAndNeverZero) {
  const Channel channel =
      imported("time_s,power_w\n0,5\n1,\n2,NaN\n3,-1\n4,5 V\n5,5\n").inventory.channels.at(0);
  EXPECT_EQ(channel.readings.size(), 2);
  EXPECT_EQ(channel.failures.size(), 4);
  EXPECT_THAT(refusal("time_s,power_w\n0,N/A\n1,N/A\n"), HasSubstr("'N/A'"));
}

TEST(PowerTable, AnotherColumnNeedsToBeNamed) {
  constexpr std::string_view table = "time_s,Board [mW],cpu_power,fan\n0,2000,7,1\n1,2000,7,1\n";
  EXPECT_THAT(refusal(table), HasSubstr("--column: 'Board', 'cpu_power'"));
  EXPECT_THAT(refusal(table, {.column = "gpu"}), HasSubstr("no column 'gpu'"));
  EXPECT_EQ(joules(table, {.column = "board"}), 2);
  EXPECT_THAT(warning_codes(imported(table, {.column = "cpu_power"})), ElementsAre("assumed-unit"));
}

TEST(PowerTable, WithoutTimesACounterGivesJoulesAndAGaugeNeedsAnInterval) {
  const Recording counter = imported("energy_j,power_w\n10,1\n25,1\n");
  EXPECT_FALSE(counter.timed);
  EXPECT_EQ(counter.inventory.channels.size(), 1);
  EXPECT_EQ(joules(counter.inventory.channels.at(0)), 15);
  EXPECT_THAT(refusal("power_w\n10\n10\n10\n"), HasSubstr("--interval"));
  EXPECT_EQ(joules("power_w\n10\n10\n10\n", {.interval = 2 * second}), 40);
}

TEST(PowerTable, EnergyPerRowIsNotTakenForACounter) {
  EXPECT_THAT(refusal("time_s,energy_j\n0,5\n1,4\n2,6\n3,5\n4,6\n5,4\n"), HasSubstr("cumulative"));
}

TEST(Clock, AStepBackIsShownAndLosesNoEnergy) {
  const Recording recording = imported("time_s,power_w\n10,1\n11,1\n12,1\n13,1\n5,1\n6,1\n7,1\n");
  EXPECT_EQ(joules(recording.inventory.channels.at(0)), 6);
  EXPECT_THAT(recording.warnings.at(0).message, HasSubstr("log:6: the clock steps back by 8 s"));
}

TEST(Clock, RowsOutOfTurnAreSorted) {
  const Recording recording = imported("time_s,energy_j\n0,0\n1,1\n3,3\n2,2\n4,4\n");
  EXPECT_EQ(recording.inventory.channels.at(0).readings.at(2).raw, 2);
  EXPECT_THAT(warning_codes(recording), ElementsAre("unordered-rows"));
}

TEST(Clock, TimesThatStartAgainAreRefused) {
  EXPECT_THAT(refusal("time_s,power_w\n0,1\n1,1\n2,1\n0,5\n1,5\n2,5\n"),
              HasSubstr("log:5: the times start again"));
}

TEST(Clock, EqualTimesAreAStepACoarseClockOrRefused) {
  const Recording steps = imported("time_s,power_w\n0,100\n10,100\n10,200\n20,200\n20,50\n30,50\n");
  EXPECT_NEAR(joules(steps.inventory.channels.at(0)), 3500, 1e-5);
  EXPECT_THAT(warning_codes(steps), IsEmpty());

  constexpr std::string_view doubled = "time_s,power_w\n0,10\n0,10\n1,10\n1,10\n2,10\n2,10\n";
  EXPECT_THAT(refusal(doubled), HasSubstr("add a device column"));
  const Recording coarse = imported(doubled, {.interval = second / 2});
  EXPECT_EQ(joules(coarse.inventory.channels.at(0)), 25);
  EXPECT_THAT(warning_codes(coarse), ElementsAre("equal-times"));
}

}  // namespace
}  // namespace wattline::test
