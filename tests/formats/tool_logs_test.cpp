// Small logs in each shape that the tools write, with answers that can be checked by hand.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/formatted.hpp"
#include "imported.hpp"
#include "support/process.hpp"

namespace wattline::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

nlohmann::json reported(std::string_view log, std::vector<std::string> flags = {}) {
  const Scratch scratch;
  flags.push_back(scratch.write("log", log));
  return report_of(std::move(flags));
}

std::vector<std::string> codes_in(const nlohmann::json& report) {
  std::vector<std::string> codes;
  for (const auto& warning : report.at("warnings")) {
    if (warning.at("code") != "too-short-for-sensor") codes.push_back(warning.at("code"));
  }
  return codes;
}

/// Each log gives this total, with no warning.
void expect_total(double total_j, std::initializer_list<std::string> logs,
                  const std::vector<std::string>& flags = {}) {
  for (const auto& log : logs) {
    SCOPED_TRACE(log);
    const auto report = reported(log, flags);
    EXPECT_NEAR(report.at("energy_j"), total_j, 1e-6 * total_j);
    EXPECT_THAT(codes_in(report), IsEmpty());
  }
}

/// Three polls a second apart, with "@" replaced by the second.
std::string polls(std::string_view poll) {
  std::string log;
  for (const char second_digit : {'0', '1', '2'}) {
    for (const char c : poll) log += c == '@' ? second_digit : c;
  }
  return log;
}

TEST(NvidiaSmiWithoutHeader, ColumnsAreKnownByTheirCells) {
  for (const auto& log : {polls("2024/03/15 13:57:0@.100, 0, Tesla T4, 5 %, 30.50 W, 70.00 W\n"
                                "2024/03/15 13:57:0@.101, 1, Tesla T4, 5 %, 49.50 W, 70.00 W\n"),
                          polls("GPU-a, 2024/03/15 13:57:0@.100, 70.00, 30.50, 41\nGPU-b, 2024/03/15 "
                                "13:57:0@.100, 70.00, 49.50, 41\n")}) {
    const auto report = reported(log);
    EXPECT_NEAR(report.at("energy_j"), 160, 1e-9) << log;
    EXPECT_EQ(report.at("meters").size(), 2);
    EXPECT_THAT(codes_in(report), ElementsAre("assumed-columns"));
  }
}

TEST(NvidiaSmiWithoutHeader, DoubtIsSettledByNamingThem) {
  const auto log = polls("2024/03/15 13:57:0@.100, 30.50 W, 80.25 W\n");
  EXPECT_THAT(refusal(log), HasSubstr("--header"));
  expect_total(160.5, {log}, {"--header", "timestamp,power.draw,module.power.draw.instant"});
  EXPECT_THAT(refusal(log, {.log = {.header = "timestamp,power.draw"}}), HasSubstr("no row has the 2 cells"));
}

TEST(NvidiaSmiInALoop, TakesItsTimeFromWhatTheScriptAdded) {
  expect_total(160,
               {polls("Fri Mar 15 13:57:0@ UTC 2024\nindex, power.draw [W]\n0, 30.00 W\n1, 50.00 W\n"),
                polls("171050000@,index, power.draw [W]\n171050000@,0, 30.00 W\n171050000@,1, 50.00 W\n"),
                "# timestamp, index, power.draw, index, power.draw\n" + polls("171050000@, 0, 30, 1, 50\n"),
                "timestamp, uuid, index, power.draw\n" +
                    polls("171050000@, GPU-0, 0, 30\n171050000@, GPU-0, 1, 50\n")});
  EXPECT_THAT(refusal("timestamp, power.draw, power.draw\n" + polls("171050000@, 30, 50\n")),
              HasSubstr("side by side"));
}

TEST(DevicesInTurn, AreNotMergedUnderOneName) {
  const auto log = "timestamp,index,power.draw\n" +
                   polls("171050000@,0,50\n171050000@,0,300\n171050000@,0,50\n171050000@,0,300\n");
  EXPECT_THAT(refusal(log), HasSubstr("several devices have one name"));
  expect_total(240, {"timestamp,gpu,index,power.draw\n1710499999,0.0,0,30\n1710499999,1,0,50\n" +
                     polls("171050000@,0,0,30\n171050000@,1,0,50\n")});
}

TEST(DevicesInTurn, AreRefusedUntilTheirNumberIsGiven) {
  std::string table = "time_s,power_w\n";
  std::string log = "timestamp, power.draw [W]\n";
  for (int row = 0; row < 22; ++row) {
    table += formatted("{}.00{},{}\n", row / 2, row % 2, row % 2 == 0 ? 50 : 300);
    log += formatted("17105000{:02}, {}.00 W\n", row, row % 2 == 0 ? 50 : 300);
  }
  EXPECT_THAT(refusal(table), HasSubstr("--devices 2"));
  EXPECT_THAT(refusal(log), HasSubstr("--devices 2"));
  expect_total(3500, {table}, {"--devices", "2"});
  expect_total(7000, {log}, {"--devices", "2"});
}

TEST(Dmon, IsReadWithAnyOfItsTimes) {
  expect_total(
      200,
      {"#Date       Time        gpu   pwr gtemp mtemp\n#YYYYMMDD   HH:MM:SS    Idx     W     C     C\n" +
           polls(" 20210102   19:12:3@      0    37    19     -\n 20210102   19:12:3@      1    63    19     "
                 "-\n"),
       polls("#Time        gpu   pwr  temp\n#HH:MM:SS    Idx     W     C\n 19:12:3@      0   100    19\n"),
       "#Date, Time, gpu, pwr, gtemp\n#YYYYMMDD, HH:MM:SS, Idx, W, C\n" +
           polls("20210102, 19:12:3@, 3, 100, 19\n")});
  const auto untimed = polls("# gpu    pwr  gtemp \n# Idx      W      C \n    0    100     42 \n");
  EXPECT_THAT(refusal(untimed), HasSubstr("--interval"));
  expect_total(200, {untimed}, {"--interval", "1s"});
  EXPECT_THAT(refusal(untimed + "# gpu    sm  pwr gtemp\n 0 1 2 3\n", {.interval = second}),
              HasSubstr("second header"));
  EXPECT_THAT(refusal("# gpu    sm   mem\n# Idx     %     %\n    0     1     2\n"),
              HasSubstr("no power column"));
}

TEST(Dcgmi, CountsEachGpuOnceFromItsCounter) {
  const auto log = polls(
      "#Entity   SMACT   POWER    TOTEC\nID                 W        mJ\nGPU 0     N/A   62.495   9@00000\n"
      "GPU-I 7   0.5   62.495   9@00000\nGPU 1     0.1   70.000   500@000\n");
  const auto report = reported(log);
  EXPECT_NEAR(report.at("energy_j"), 202, 1e-6);
  EXPECT_TRUE(report.at("duration_s").is_null());
  EXPECT_EQ(joules("# Entity TOTEC\n Id mJ\n GPU 0 0\n GPU 0 9000000\n GPU 0 9002000\n"), 2);
  EXPECT_THAT(warning_codes(imported("GPU 0 8000\n#Entity TOTEC\nGPU 0 9000\nGPU 0 9100\nGPU 0 9200\n")),
              ElementsAre("skipped-rows"));
  EXPECT_THAT(refusal("#Entity POWER\nID W\nGPU 0 50.0\nGPU 0 50.0\n"), HasSubstr("--interval"));
  expect_total(
      100,
      {polls("171050000@.5 #Entity POWER\n171050000@.5 ID W\n171050000@.5 GPU 0 50.0\n"),
       polls(
           "2024-03-15 10:00:0@ #Entity POWER\n2024-03-15 10:00:0@ ID W\n2024-03-15 10:00:0@ GPU 0 50.0\n")});
}

TEST(AmdSmi, IsReadInEachForm) {
  expect_total(
      600,
      {polls(
           "timestamp,gpu,socket_power,gfx_voltage\r\n174361802@,0,100,N/A\r\n174361802@,1,200,N/A\r\n\r\n"),
       "Timestamp,gpu,socket_power,gpu,socket_power\n" + polls("174361802@,0,100,1,200\n"),
       "timestamp,gpu,average_socket_power,power_limit\n" + polls("174361802@,0,300,750\n"),
       "timestamp,gpu,xcp,power_usage\n" + polls("174361802@,0,0,300\n174361802@,1,1,300\n"),
       "'CTRL' + 'C' to stop watching output:\n" +
           polls(" TIMESTAMP  GPU  POWER   GPU_T   GFX%    ENC%     VRAM_USAGE\n174361802@    0  300 W   69 "
                 "\u00b0C  100 %     N/A    2.0/  8.0 GB\n"),
       "'CTRL' + 'C' to stop\n" +
           polls(
               R"([{"timestamp": 174361802@, "gpu": 0, "power": {"socket_power": {"value": 300, "unit": "W"}}}])"
               "\n"),
       polls(
           R"({"gpu_data": [{"gpu": 0, "timestamp": 174361802@, "limit": {"socket_power": "750 W"}, "power": {"socket_power": "300 W"}}]})"),
       polls(
           R"({"time": "2025-04-02T18:20:2@Z", "data": [{"gpu": 0, "power": {"socket_power": 100}}, {"gpu": 1, "power": {"socket_power": 200}}]})"
           "\n")});
  expect_total(
      20, {"gpu,total_energy_consumption\n" + polls("0,50@0.5\n"),
           polls(R"([{"gpu": 0, "energy": {"total_energy_consumption": {"value": 50@0.5, "unit": "J"}}}])")});
}

TEST(AmdSmi, LimitsAndMarksOfFailureAreNoReadings) {
  EXPECT_THAT(
      refusal("gpu,max_power,socket_power,slowdown_hotspot_temperature\n0,750,750,100\n0,750,750,100\n",
              {.interval = second}),
      HasSubstr("is a limit"));
  EXPECT_EQ(joules("timestamp,gpu,socket_power\n1743618020,0,100\n1743618021,0,65535\n1743618022,0,100\n"),
            200);
}

TEST(AmdSmi, BrokenJsonIsCutOrRefused) {
  const auto whole = polls(R"({"timestamp": 174361802@, "gpu": 0, "socket_power": 100})"
                           "\n");
  const Recording cut = imported(whole.substr(0, whole.size() - 3));
  EXPECT_EQ(joules(cut.inventory.channels.at(0)), 100);
  EXPECT_THAT(warning_codes(cut), ElementsAre("cut-input"));
  EXPECT_THAT(refusal(whole + "{oops}\n"), HasSubstr("log:4: the object"));
  EXPECT_THAT(refusal(whole + "{\"a\":" + std::string(1000, '[')), HasSubstr("deeper than 128"));
}

TEST(RocmSmi, IsReadInEachForm) {
  expect_total(
      180,
      {polls("174361802@\ndevice,Max Graphics Package Power (W),Average Graphics Package Power "
             "(W)\ncard0,560.0,90.0\n\n"),
       "timestamp,device,Current Socket Graphics Package Power (W)\n" +
           polls("2025-04-02 18:20:2@,card0,90.0\n"),
       polls(
           "174361802@ "
           R"j({"card0": {"Average Graphics Package Power (W)": "90.0"}, "system": {"Driver version": "6"}})j"
           "\n"),
       polls("Wed Apr  2 18:20:2@ CEST 2025\n===== ROCm System Management Interface =====\nGPU[0]\t\t: "
             "Average Graphics Package Power (W): 90.0\n=====\n")});
  expect_total(2, {polls("device,Energy counter,Accumulated Energy (uJ)\ncard0,1,7@000000.0\n")});
}

TEST(AmdDies, ThatShareASensorCountOnce) {
  const Recording mi250 = imported(
      polls("device,Average Graphics Package Power (W),Accumulated Energy (uJ)\ncard0,90.0,7@0000000\n"
            "card1,N/A (Secondary die),3@0000000\n"),
      {.interval = second});
  EXPECT_THAT(meter_outline(mi250), ElementsAre("gpu0"));
  EXPECT_EQ(mi250.inventory.devices.at(1).meter, "gpu0");
  expect_total(400,
               {polls("device,Current Socket Graphics Package Power (W),PCI "
                      "Bus\ncard0,200.0,0000:0C:00.0\ncard1,200.0,0000:0C:00.1\n")},
               {"--interval", "1s"});

  std::string partitions = "timestamp,gpu,socket_power\n";
  for (int row = 0; row < 20; ++row)
    partitions += formatted("17436180{0:02},0,{1}\n17436180{0:02},1,{1}\n17436180{0:02},2,{2}\n", row,
                            200 + row, 300 - row);
  const Recording inferred = imported(partitions);
  EXPECT_THAT(meter_outline(inferred), ElementsAre("gpu0", "gpu2"));
  EXPECT_THAT(warning_codes(inferred), ElementsAre("shared-sensor"));
  const Recording steady =
      imported("timestamp,gpu,socket_power\n" + polls("174361802@,0,135\n174361802@,1,135\n"));
  EXPECT_THAT(meter_outline(steady), ElementsAre("gpu0", "gpu1"));
  EXPECT_THAT(warning_codes(steady), ElementsAre("possible-shared-sensor"));
}

TEST(Pmt, CountsEachJouleOnce) {
  expect_total(200, {"timestamp gpu_instant gpu_average\n" +
                         polls("173393522@.009 100.000 23.595\nM 10.098 \"start\"\n"),
                     "timestamp device\n" + polls("@.000 100.000\n"),
                     "timestamp gpu_instant module_instant memory_average cpu_instant\n" +
                         polls("@.000 60.000 100.000 9.000 30.000\n"),
                     "timestamp total package-0 core dram package-1 dram psys\n" +
                         polls("@.000 80.000 40.000 30.000 10.000 40.000 10.000 150.000\n")});
}

TEST(Turbostat, CountsPackagesAndMemoryOnce) {
  constexpr std::string_view block =
      "Package\tCore\tCPU\tBusy%\tPkgWatt\tCorWatt\tRAMWatt\tSysWatt\n-\t-\t-\t1.0\t80.00\t50.00\t20.00\t150."
      "00\n"
      "0\t0\t0\t1.0\t45.00\t30.00\t10.00\n0\t0\t2\t1.0\n1\t0\t1\t1.0\t35.00\t20.00\t10.00\n";
  EXPECT_THAT(refusal(block), HasSubstr("--interval"));
  expect_total(
      600,
      {polls(block), "PkgWatt\tRAMWatt\n" + polls("80.00\t20.00\n"), polls("PkgWatt\n100.00\n60.00\n40.00\n"),
       polls("Busy%\tPkgWatt\n1.0\t100.00\n1.0\t100.00\n1.0\n"),
       polls("Package\tCPU\tPkgWatt\n-\t-\t100.00\n0\t0\t45.00\n")},
      {"--interval", "2s"});
  expect_total(200,
               {polls("Time_Of_Day_Seconds   CPU   PkgWatt\n174593247@.967756  -  100.00\n174593247@.966844  "
                      "0  100.00\n"),
                "turbostat version 20.09.30\n2.000000 sec\n" + std::string(block),
                "5.011506 sec\nCPU\tPkg_J\tRAM_J\tPKG_%\n-\t150.00\t50.00\t0.00\n0\t150.00\t50.00\t0.00\n",
                "Pkg_J\n50.00\n70.00\n80.00\n"});
  EXPECT_THAT(meter_outline(imported(polls("Package\tPkgWatt\tCorWatt\n-\t80\t50\n0\t45\t30\n1\t35\t20\n"),
                                     {.interval = second})),
              ElementsAre("package0", "package0/core<package0", "package1", "package1/core<package1"));
  EXPECT_EQ(joules("time_s,pkg_j\n0,100\n1,130\n", {.column = "pkg"}), 30);
}

TEST(Turbostat, APauseBetweenRunsIsAGap) {
  const auto report = reported("Time_Of_Day_Seconds\tPkgWatt\n" + polls("174593247@\t10.00\n") +
                               polls("174593347@\t10.00\n"));
  EXPECT_NEAR(report.at("energy_j"), 40, 1e-6);
  EXPECT_THAT(codes_in(report), ElementsAre("gap"));
}

TEST(PerfStat, SummariesAreReadInEachFormAndLocale) {
  expect_total(
      5600.5,
      // NOLINTNEXTLINE(bugprone-suspicious-missing-comma): one text, too long for a line.
      {" Performance counter stats for 'system wide':\n\n   5,500.25 Joules power/energy-pkg/\n   4,000.00 "
       "Joules power/energy-cores/ # 1.0 /sec\n"
       "   9,000.00 Joules power/energy-psys/\n   100.25 Joules power/energy-ram/\n   <not supported> Joules "
       "power/energy-gpu/\n\n   60.001965465 seconds time elapsed\n",
       " 5 500,25 Joules power/energy-pkg/\n 100,25 Joules power/energy-ram/\n 287,542923380 seconds time "
       "elapsed\n",
       "S0  1   5.500,25 Joules power/energy-pkg/\nS1  1   100,25 Joules power/energy-pkg/\n",
       "5500.25,Joules,power/energy-pkg/,192545269820,100.00,,\n100,25,Joules,power/energy-ram/"
       ",1925,100,00,,\n86989,,cycles,1,100.00,,\n",
       "CPU0;5500.25;Joules;power/energy-pkg/;1;100.00;;\nCPU8;100.25;Joules;power/energy-pkg/"
       ";1;100.00;;\nCPU3;9.00;Joules;power_core/energy-core/;1;100.00;;\n",
       "S0-D0,1,5600.50,Joules,power/energy-pkg/,1,100.00,,\nS0-D1,1,5600.51,Joules,power/energy-pkg/"
       ",1,100.00,,\n",
       R"({"socket" : "S0", "aggregate-number" : 1, "counter-value" : "5600,500000", "unit" : "Joules", "event" : "power/energy-pkg/", "pcnt-running" : 100,00})"
       "\n"});
  const auto timed = reported(
      "20.00,Joules,power/energy-pkg/"
      ",4000000000,100.00,,\n2000000000,ns,duration_time,2000000000,100.00,,\n");
  EXPECT_EQ(timed.at("duration_s"), 2);
  EXPECT_THAT(timed.at("warnings"), IsEmpty());
  EXPECT_TRUE(reported("20.00,Joules,power/energy-pkg/,4000000000,100.00,,\n").at("duration_s").is_null());
}

TEST(PerfStat, IntervalsAddUp) {
  for (
      const auto& log :
      {"#  time  counts unit events\n" +
           polls(
               "     @.500000000    20.00 Joules power/energy-pkg/\n     @.500000000  1,234,567   cycles\n") +
           "\n Performance counter stats for 'system wide':\n\n 60.00 Joules power/energy-pkg/\n 2.6 seconds "
           "time elapsed\n",
       polls("     @.500000000,S0,1,15.00,Joules,power/energy-pkg/,1,100.00,,\n     "
             "@.500000000,S1,1,5.00,Joules,power/energy-pkg/,1,100.00,,\n") +
           "  summary,S0,1,45.00,Joules,power/energy-pkg/,1,100.00,,\n",
       polls(
           R"({"interval" : @.500000000, "counter-value" : "20.000000", "unit" : "Joules", "event" : "power/energy-pkg/"})"
           "\n")}) {
    const auto report = reported(log);
    EXPECT_NEAR(report.at("energy_j"), 60, 1e-9) << log;
    EXPECT_EQ(report.at("duration_s"), 2.5) << log;
  }
}

TEST(PerfStat, SaysWhatItsFiguresAre) {
  constexpr std::string_view run =
      " Performance counter stats for 'system wide' (5 runs):\n 10.00 Joules power/energy-pkg/ ( +- 1.00% )\n"
      " 10.00 Joules power/energy-pkg/ ( +- 1.00% )\n 2.000 +- 0.001 seconds time elapsed\n";
  const auto report = reported(polls(run));
  EXPECT_EQ(report.at("energy_j"), 30);
  EXPECT_EQ(report.at("duration_s"), 6);
  EXPECT_THAT(codes_in(report), ElementsAre("runs-added", "mean-of-runs"));
  EXPECT_THAT(warning_codes(imported(run.substr(0, 100))), Contains("cut-input"));
  EXPECT_THAT(refusal(" <not supported> Joules power/energy-pkg/\n"), HasSubstr("none of its energy"));
  EXPECT_THAT(refusal(" Performance counter stats for 'ls':\n 1,234 cycles\n"), HasSubstr("no energy event"));
  EXPECT_THAT(refusal(" 9.00 Joules power/energy-psys/\n"), HasSubstr("only psys"));
  expect_total(9, {" 9.00 Joules power/energy-psys/\n 5.00 Joules power/energy-pkg/\n"},
               {"--column", "power/energy-psys/"});
}

}  // namespace
}  // namespace wattline::test
