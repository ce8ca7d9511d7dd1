#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "imported.hpp"
#include "support/scratch.hpp"

namespace wattline::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view one_meter = "time_s,power_w\n0,100\n10,100\n";
constexpr std::string_view two_gpus =
    "time_s,device,power_w\n0,gpu0,100\n0,gpu1,10\n10,gpu0,100\n10,gpu1,10\n";
constexpr std::string_view dated =
    "timestamp, index, power.draw [W]\n2023/07/14 10:00:00.000, 3, 100 W\n"
    "2023/07/14 10:00:10.000, 3, 100 W\n";

class Regions : public testing::Test {
 protected:
  nlohmann::json report(std::string_view log, std::string_view regions) {
    return report_of({scratch_.write("log", log), "--regions", scratch_.write("regions", regions),
                      "--utc-offset", "+01:00"});
  }
  std::string add_to(Recording& recording, std::string_view regions) {
    return error_of(
        [&] { import_regions(scratch_.write("regions", regions), {.utc_offset = 0}, recording); });
  }
  std::string refusal_of(std::string_view log, std::string_view regions) {
    Recording recording = imported(log, {.utc_offset = 0});
    return add_to(recording, regions);
  }

 private:
  Scratch scratch_;
};

TEST_F(Regions, NestInAnyRowOrder) {
  const auto result =
      report(one_meter, "name,start,end\nsecond,4,6\nouter,0,8\nfirst,0,4\nsame,0,4\nmark,6,6\n");
  EXPECT_NEAR(region_figure(result, "outer"), 800, 1e-6);
  EXPECT_NEAR(region_figure(result, "outer", "exclusive_j"), 200, 1e-6);
  EXPECT_NEAR(region_figure(result, "first", "exclusive_j"), 0, 1e-6);
  EXPECT_NEAR(region_figure(result, "same", "exclusive_j"), 400, 1e-6);
  EXPECT_NEAR(region_figure(result, "second"), 200, 1e-6);
  EXPECT_EQ(region_figure(result, "mark", "calls"), 1);
}

TEST_F(Regions, ThatPartlyOverlapShareTheOverlap) {
  const auto result = report(one_meter, "name,start,end\na,0,6\nb,4,10\n");
  EXPECT_NEAR(region_figure(result, "a"), 500, 1e-6);
  EXPECT_NEAR(region_figure(result, "b"), 500, 1e-6);
}

TEST_F(Regions, ThatPartlyOverlapStillCountTowardsTheRowAroundThem) {
  const auto result = report(one_meter, "name,start,end\nall,0,10\na,0,6\nb,4,8\n");
  EXPECT_NEAR(region_figure(result, "all"), 1000, 1e-6);
  EXPECT_EQ(region_figure(result, "all", "calls"), 1);
  EXPECT_NEAR(region_figure(result, "a"), 500, 1e-6);
}

TEST_F(Regions, OfDifferentRanksRunSideBySide) {
  const auto result = report(one_meter, "name,start,end,rank\nlong,0,10,0\nshort,0,4,1\n");
  EXPECT_NEAR(region_figure(result, "long"), 800, 1e-6);
  EXPECT_NEAR(result.at("ranks").at(1).at("energy_j"), 200, 1e-6);
}

TEST_F(Regions, OnADeviceTakeItsEnergyAndCreditTheirHostRow) {
  const auto result = report(two_gpus, "name,start,end,device\nwork,1,8,0\nstep,0,2,\nlater,2,3\n");
  EXPECT_NEAR(region_figure(result, "work"), 700, 1e-6);
  EXPECT_NEAR(region_figure(result, "step"), 700 + 100 + 20, 1e-6);
  EXPECT_NEAR(region_figure(result, "later"), 10, 1e-6);
}

TEST_F(Regions, MayNameTheDeviceOfASingleMeterAsTheyLike) {
  EXPECT_NEAR(region_figure(report(one_meter, "name,start,end,device\na,0,3,x\n"), "a"), 300, 1e-6);
  EXPECT_THAT(refusal_of(one_meter, "name,start,end,device\na,0,3,x\nb,0,3,y\n"),
              HasSubstr("regions:3: the device 'y'"));
  EXPECT_THAT(refusal_of(two_gpus, "name,start,end,device\na,0,3,2\n"), HasSubstr("'gpu0', 'gpu1'"));
}

TEST_F(Regions, MeetADatedLogAsDatesOrUnixSeconds) {
  const auto result = report(dated,
                             "name,start,end,device\na,1689325201,1689325203.5,3\n"
                             "b,2023-07-14 10:00:04,2023-07-14T09:00:05Z,GPU3\n");
  EXPECT_NEAR(region_figure(result, "a"), 250, 1e-6);
  EXPECT_NEAR(region_figure(result, "b"), 100, 1e-6);
}

TEST_F(Regions, OnARecordedRunCountFromItsStartOrAreUnixTime) {
  Recording run{.start = 500 * second, .unix_offset = 1'700'000'000 * second};
  ASSERT_EQ(add_to(run, "name,start,end\na,1,1700000503\n"), "");
  std::vector<Nanos> times;
  run.timeline.events->replay([&](std::span<const Event> events) {
    for (const auto& event : events) times.push_back(event.time);
  });
  EXPECT_THAT(times, ElementsAre(501 * second, 503 * second));
}

TEST_F(Regions, InAnotherZoneGetTheOffsetSuggested) {
  EXPECT_THAT(refusal_of(dated, "name,start,end\na,1689325201,1689325203\n"),
              HasSubstr("--utc-offset +01:00"));
  EXPECT_THAT(refusal_of("time_s,power_w\n1689325200,1\n1689325210,1\n",
                         "name,start,end\na,2023-07-14 05:30:01,2023-07-14 05:30:02\n"),
              HasSubstr("--utc-offset -03:30"));
  EXPECT_THAT(refusal_of(dated, "name,start,end\na,1,2\n"), HasSubstr("in Unix seconds"));
}

TEST_F(Regions, BadTablesAreRefusedWithTheirLine) {
  EXPECT_THAT(refusal_of(one_meter, "name,start,end\na,0,1\nb,5,4\n"),
              HasSubstr("regions:3: the region ends before"));
  EXPECT_THAT(refusal_of(one_meter, "name,start,end\na,0,soon\n"),
              HasSubstr("regions:2: 'soon' is not a time"));
  EXPECT_THAT(refusal_of(one_meter, "name,start,end\nf<1,2>,0,1\n"), HasSubstr("quote"));
  EXPECT_THAT(refusal_of(one_meter, "name,start,end,rank\na,0,1,-1\n"), HasSubstr("not a rank"));
  EXPECT_THAT(refusal_of(one_meter, "name,start,end\na,2023-07-14 10:00:04,2023-07-14 10:00:05\n"),
              HasSubstr("have dates"));
  EXPECT_THAT(refusal_of(one_meter, "name,start,end\na,1,2\nb,2,3\nTotal,3,5\n"),
              HasSubstr("sums of the columns"));
  EXPECT_THAT(refusal_of(one_meter, one_meter), HasSubstr("not a table of regions"));
  EXPECT_THAT(refusal_of("energy_j\n1\n2\n", "name,start,end\na,0,1\n"), HasSubstr("--interval"));
}

TEST_F(Regions, ANameThatStartsWithAHashIsNoComment) {
  const auto result = report(one_meter, "name,start,end\n# the loop\n#pragma omp for,0,3\n");
  EXPECT_NEAR(region_figure(result, "#pragma omp for"), 300, 1e-6);
}

}  // namespace
}  // namespace wattline::test
