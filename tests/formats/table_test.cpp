#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <zlib.h>
#include <zstd.h>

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
              HasSubstr("is not a time"));
  EXPECT_THAT(refusal(std::string(plain) + "power_w,time_s\n5,2\n5,3\n"),
              HasSubstr("log:5: a second header"));
}

TEST(Tables, ForeignInputIsNamed) {
  EXPECT_THAT(refusal(" \n"), HasSubstr("is empty"));
  EXPECT_THAT(refusal(std::string_view("\177ELF\2\1\0\0x", 9)), HasSubstr("binary"));
  EXPECT_THAT(refusal("[\n {\"power_w\": 5}]"), HasSubstr("JSON"));
  EXPECT_THAT(refusal("Dear all,\nthe power was out.\n"), HasSubstr("log:1: no known format"));
  EXPECT_THAT(refusal("#Entity POWER\nGPU 0 62.4\n"), HasSubstr("dcgmi"));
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
