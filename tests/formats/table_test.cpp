#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include <array>
#include <cstdlib>

#include "base/files.hpp"
#include "base/formatted.hpp"
#include "imported.hpp"
#include "support/process.hpp"

namespace wattline::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::string_view plain = "time_s,power_w\n0,1000.5\n0.5,2000.5\n1,1000.5\n";
constexpr double plain_joules = 1500.5;

std::string long_table(int rows) {
  std::string table = "time_s,power_w\n";
  for (int row = 0; row < rows; ++row) table += formatted("{},100.25\n", row);
  return table;
}

std::string gzipped(std::string_view text) {
  const Scratch scratch;
  gzFile file = gzopen((scratch / "gz").c_str(), "wb");
  gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
  gzclose(file);
  return read_file(scratch / "gz").value();
}

std::string zstd_packed(std::string_view text) {
  std::string packed(ZSTD_compressBound(text.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), 1));
  return packed;
}

TEST(Tables, GiveTheSameJoulesHoweverTheyAreSaved) {
  for (const std::string_view table : {
           "time_s;power_w\r\n0;1000,5\r\n0,5;2000,5\r\n1;1000,5\r\n",
           "time_s;power_w\n0;1.000,5\n0,500;2 000,5\n1;1'000,5\n",
           "time_s\tpower_w\r0\t1,000.5\r0.5\t2,000.5\r1\t1,000.5\r",
           "\xef\xbb\xbf\"Power (kW)\", \"TIME [ms]\",\n\"1.0005\", 0,\n2.0005, 500,\n1.0005e0, 1e3,\n",
           "Run 7, of Tuesday\n\n# time_s,power_w\n0,1000.5\n,\n# paused\n0.5,2000.5\n1,1000.5\n",
           "time_s,power_w\n0,1000.5\n0.5,2000.5\nTIME_S,POWER_W\n1,1000.5\n",
           "time,power\ns,mW\n0,1000500\n0.5,2000500\n1,1000500\n",
           "time,power\n0 s,1000.5 W\n500 ms,2.0005kW\n1s,1000.5 W",
           "time_s,note,power_w\n0,\"a, \"\"b\"\"\nc\",1000.5\n0.5,5\" fan,2000.5\n1,,1000.5\n",
           "time_s,power_w\n1,1000.5\n0.5,2000.5\n0,1000.5\n",
           "time_s power_w\n0 1000.5\n0.5 2000.5\n1 1000.5\n",
           "Run 7\n\n# Time (s)   Power [W]\n   0   1000,5\n 0,5   2000,5\n   1   1000,5\n",
           "time_s\t\tpower_w\n0\t1000.5\n0.5\t2000.5\n1\t1000.5\n",
           // NOLINTNEXTLINE(bugprone-suspicious-missing-comma): one text, too long for a line.
           "time power\n2024-03-15 10:00:00 1000.5 W\n2024-03-15 10:00:00.5 2.0005 kW\n2024-03-15 10:00:01 "
           "1000.5 W\n",
           "time_s  note  power_w\n0  at rest  1000.5\n0.5  \"a b\"  2000.5\n1  at rest  1000.5\n",
           "Date;Time;Power "
           "[W]\n15.03.2024;23:59:59,5;1000,5\n16.03.2024;00:00:00;2000,5\n16.03.2024;00:00:00,5;1000,5\n",
           "time,power\ns,W\n0,1000.5\ntime,power\ns,W\n0.5,2000.5\n1,1000.5\n",
           "| time_s | power_w |\n|---|---|\n| 0 | 1000.5 |\n| 0.5 | 2000.5 |\n| 1 | 1000.5 |\n",
           "time_s,energy_kj\n0,1\n1,2.5005\n",
       }) {
    const Recording recording = imported(table);
    EXPECT_NEAR(joules(recording.inventory.channels.at(0)), plain_joules, 1e-9) << table;
    EXPECT_THAT(warning_codes(recording), IsEmpty()) << table;
  }
  EXPECT_DOUBLE_EQ(joules("time_s,energy_Wh\n0,1\n1,3\n"), 7200);
}

TEST(Tables, MayBeUtf16) {
  std::string little = "\xff\xfe";
  std::string big = "\xfe\xff";
  for (const char16_t unit :
       std::u16string_view(u"time_s,device,power_w\n0,\u00e9\U0001F525,5\n2,\u00e9\U0001F525,5\n")) {
    little += {static_cast<char>(unit), static_cast<char>(unit >> 8U)};
    big += {static_cast<char>(unit >> 8U), static_cast<char>(unit)};
  }
  EXPECT_EQ(joules(little), 10);
  EXPECT_THAT(meter_outline(imported(big)), ElementsAre("\u00e9\U0001F525"));
}

TEST(Tables, MayBeCompressedAndLargerThanTheBuffer) {
  const std::string table = long_table(200'001);
  const auto split_at = table.size() / 2;
  for (const auto& content :
       {table, gzipped(table.substr(0, split_at)) + gzipped(table.substr(split_at)), zstd_packed(table)}) {
    const Recording recording = imported(content);
    EXPECT_EQ(joules(recording.inventory.channels.at(0)), 200'000 * 100.25);
    EXPECT_TRUE(recording.complete);
  }
}

TEST(Tables, CutCompressedDataGivesItsStart) {
  const std::string table = long_table(100'000);
  for (const auto& packed : {gzipped(table), zstd_packed(table)}) {
    const Recording recording = imported(packed.substr(0, packed.size() / 2));
    EXPECT_FALSE(recording.complete);
    EXPECT_THAT(warning_codes(recording), ElementsAre("cut-input"));
    EXPECT_EQ(recording.inventory.channels.at(0).readings.back().raw, 100.25);
  }
}

TEST(Tables, ComeFromStandardInput) {
  const Outcome outcome = run_wattline({"report", "-", "--json"}, {.input = gzipped(plain)});
  EXPECT_EQ(nlohmann::json::parse(outcome.out).at("energy_j"), plain_joules);
}

TEST(Tables, ACutLastLineNeverGivesATruncatedNumber) {
  for (const std::string value : {"250.75", "2507", "250.75 W"}) {
    const std::string last_line = "2," + value;
    for (std::size_t length = 1; length <= last_line.size(); ++length) {
      const auto recording =
          imported(formatted("time_s,power_w\n0,{0}\n1,{0}\n{1}", value, last_line.substr(0, length)));
      const auto& readings = recording.inventory.channels.at(0).readings;
      EXPECT_EQ(readings.back().raw, readings.front().raw) << value << " cut at " << length;
      EXPECT_EQ(recording.complete, length == last_line.size());
      EXPECT_EQ(readings.size(), recording.complete ? 3 : 2);
    }
  }
}

TEST(Tables, AFewBadRowsAreSkippedWithAWarningAndManyAreRefused) {
  const Recording recording = imported(std::string(plain) + "Total,4001.5\n");
  EXPECT_EQ(joules(recording.inventory.channels.at(0)), plain_joules);
  EXPECT_THAT(recording.warnings.at(0).message, HasSubstr("log:5: 'Total' is not a time"));
  EXPECT_THAT(warning_codes(imported(std::string(plain) + "#DIV/0!,5\n")), ElementsAre("skipped-rows"));
  EXPECT_THAT(refusal("time_s,power_w\n0,100,5\n1,100,5\n2,100\n3,100\n"),
              HasSubstr("log:2: the row has 3 cells"));
}

TEST(Tables, AmbiguityIsRefused) {
  EXPECT_THAT(refusal("time_s;power_w\n0;1,234\n1;1,235\n"), HasSubstr("log:2: the comma in '1,234'"));
  EXPECT_THAT(refusal("TIME_S,POWER_MW\n0,1\n1,1\n"), HasSubstr("'MW'"));
  EXPECT_THAT(refusal("time,power_w\n0,1\n1000,1\n"), HasSubstr("has no unit"));
  EXPECT_THAT(refusal("time_s,power\n0,1\n1,1\n"), HasSubstr("--column power"));
  EXPECT_THAT(refusal("time_s,power_w,power_w\n0,1,2\n1,1,2\n"), HasSubstr("several columns"));
  EXPECT_THAT(refusal("time,power_w\n01/02/2024 10:00:00,1\n01/02/2024 10:00:01,1\n"),
              HasSubstr("--date-order"));
  EXPECT_THAT(refusal("time,power\ns,W\n0,1\ntime,power\ns,mW\n1,1\n"), HasSubstr("log:5: the units change"));
  EXPECT_THAT(refusal(std::string(plain) + "power_w,time_s\n5,2\n5,3\n"),
              HasSubstr("log:5: a second header"));
}

TEST(Tables, TheFlagThatAMessageNamesSettlesTheDoubt) {
  struct Case {
    const char* table;
    const char* flag;
    const char* value;
    double joules;
  };
  for (const auto& [table, flag, value, expected] :
       {Case{"time_s;power_w\n0;1,250\n2;1,250\n", "--decimal", "comma", 2.5},
        {"time_s;power_w\n0;1,250\n2;1,250\n", "--decimal", "point", 2500},
        {"TIME_S,POWER_MW\n0,3000\n1,3000\n", "--column-unit", "mW", 3},
        {"time_s,power\n0,3\n1,3\n", "--column-unit", "kW", 3000},
        {"time,power_w\n0,4\n500,4\n", "--time-unit", "ms", 2},
        {"Zeit [s],power_w\n0,4\n1,4\n", "--time-column", "zeit", 4},
        {"0 100\n1 100\n", "--header", "time_s,power_w", 100},
        {"time_s,power_w\n0,10\n0,30\n1,10\n1,30\n", "--devices", "2", 40},
        {"time,power_w\n01/02/2024 23:59:59,1\n02/02/2024 00:00:01,1\n", "--date-order", "dmy", 2},
        {"time,power_w\n01/02/24 11:59:59 PM,1\n01/03/24 12:00:01 AM,1\n", "--date-order", "mdy", 2}}) {
    EXPECT_THAT(refusal(table), HasSubstr(flag));
    const Scratch scratch;
    EXPECT_EQ(report_of({scratch.write("log", table), flag, value}).at("energy_j"), expected) << table;
  }
  EXPECT_THAT(warning_codes(imported("time_s;power_w\n0;1.250\n2;1.250\n")), ElementsAre("assumed-decimal"));
}

TEST(Tables, AreRefusedPastTheLimits) {
  std::string devices = "time_s,device,power_w\n";
  for (int device = 0; device <= 10'000; ++device) devices += formatted("0,d{},1\n", device);
  EXPECT_THAT(refusal(devices), HasSubstr("more than 10000 devices"));

  const std::string comments = zstd_packed("#" + std::string(1'000'000, ' ') + "\n");
  std::string bomb = zstd_packed(plain);
  for (int frame = 0; frame < 10'000; ++frame) bomb += comments;
  EXPECT_THAT(refusal(bomb), HasSubstr("more than 500 times its size"));
}

TEST(Tables, ALongReadShowsProgressOnATerminal) {
  const UniqueFd terminal(posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC));
  std::array<char, 256> buffer{};
  if (!terminal || unlockpt(terminal.get()) != 0 ||
      ptsname_r(terminal.get(), buffer.data(), buffer.size()) != 0) {
    GTEST_SKIP() << "there are no pseudo-terminals";
  }
  const Scratch scratch;
  const auto table = scratch.write("table", plain);
  // The input trickles in until the progress has been seen.
  Process report({"sh", "-c",
                  R"((cat "$1"; until [ -e "$2" ]; do echo; sleep 0.05; done) | "$0" report - --json 2>"$3")",
                  wattline_command(), table, scratch / "seen", buffer.data()});
  std::string shown;
  const auto shows = [&](std::string_view text) {
    return eventually([&] {
      const auto count = read(terminal.get(), buffer.data(), buffer.size());
      if (count > 0) shown.append(buffer.data(), count);
      return shown.find(text) != std::string::npos;
    });
  };
  EXPECT_TRUE(shows("\rreading standard input: 0 MB"));
  scratch.write("seen", "");
  EXPECT_TRUE(shows("    \r"));
  EXPECT_EQ(nlohmann::json::parse(report.wait().out).at("energy_j"), plain_joules);
}

TEST(Tables, ForeignInputIsNamed) {
  EXPECT_THAT(refusal(" \n"), HasSubstr("is empty"));
  EXPECT_THAT(refusal(std::string_view("\177ELF\2\1\0\0x", 9)), HasSubstr("binary"));
  EXPECT_THAT(refusal("[\n {\"power_w\": 5}]"), HasSubstr("JSON"));
  EXPECT_THAT(refusal("Dear all,\nthe power was out.\n"), HasSubstr("log:1: no known format"));
  EXPECT_THAT(refusal("==============NVSMI LOG==============\n"), HasSubstr("nvidia-smi -q"));
  EXPECT_THAT(refusal("name,start,end\na,0,1\n"), HasSubstr("--regions"));
  EXPECT_THAT(refusal("temperature\n50\n51\n52\n", {.interval = second}), HasSubstr("no known format"));
  EXPECT_THAT(refusal("0,100\n1,100\n"), HasSubstr("no header"));
  EXPECT_THAT(refusal(std::string(plain) + "2,\"5\n3,5\n"), HasSubstr("log:5: a quote is never closed"));
  EXPECT_THAT(refusal(std::string(plain) + std::string(3'000'000, '7')), HasSubstr("longer than 1 MiB"));
  const Scratch scratch;
  EXPECT_THAT(error_of([&] { import_recordings(scratch / "absent", {}); }), HasSubstr("No such file"));
  EXPECT_THAT(error_of([&] { import_recordings(scratch.path(), {}); }), HasSubstr("is a folder"));
}

}  // namespace
}  // namespace wattline::test
