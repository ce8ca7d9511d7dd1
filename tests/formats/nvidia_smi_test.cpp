#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/formatted.hpp"
#include "imported.hpp"

namespace wattline::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string stamp(int milliseconds) {
  return formatted("2024/03/15 13:57:{:02}.{:03}", milliseconds / 1000, milliseconds % 1000);
}

/// Two rounds, a second apart, of the same rows.
std::string two_rounds(std::string_view fields, std::initializer_list<std::string_view> rows) {
  std::string log = formatted("timestamp, {}\n", fields);
  for (const int time : {0, 1000}) {
    for (const auto row : rows) log += formatted("{}, {}\n", stamp(time), row);
  }
  return log;
}

/// GPUs with these powers take turns, `step_ms` apart, and start a round every `round_ms`.
std::string interleaved(const std::vector<int>& powers, int step_ms, int round_ms, int lost_row = -1) {
  std::string log = "timestamp, power.draw [W]\n";
  for (int round = 0, row = 0; round <= 20; ++round) {
    for (int gpu = 0; const int power : powers) {
      const int time = round * round_ms + gpu++ * step_ms;
      if (row++ != lost_row) log += formatted("{}, {}.00 W\n", stamp(time), power);
    }
  }
  return log;
}

TEST(NvidiaSmi, DescribesEachGpu) {
  const Recording recording =
      imported(two_rounds("index, uuid, pci.bus_id, name, power.limit [W], power.draw [W]",
                          {"2, GPU-aa, 00000000:0A:00.0, Tesla T4, 70.00 W, 30.00 W",
                           "5, GPU-bb, 00000000:0B:00.0, Tesla T4, 70.00 W, 50.00 W"}));
  EXPECT_THAT(meter_outline(recording), ElementsAre("gpu2", "gpu5"));
  const Device& gpu = recording.inventory.devices.at(1);
  EXPECT_EQ(gpu.id, "GPU-bb");
  EXPECT_EQ(gpu.pci_address, "0000:0b:00.0");
  EXPECT_EQ(gpu.properties.at("power_cap_w"), "70.00");
  ASSERT_EQ(recording.inventory.channels.size(), 2);
  EXPECT_EQ(joules(recording.inventory.channels[1]), 50);
}

TEST(NvidiaSmi, AColumnThatIsNotAvailableDoesNotMergeGpus) {
  const auto log = two_rounds("uuid, index, power.draw [W]", {"[N/A], 0, 30.00 W", "[N/A], 1, 50.00 W"});
  EXPECT_THAT(meter_outline(imported(log)), ElementsAre("gpu0", "gpu1"));
}

TEST(NvidiaSmi, KnowsWhichFieldsAreAverages) {
  const auto window_of_plain = [](std::string_view fields, std::string_view row) {
    return imported(two_rounds(fields, {row})).inventory.channels.at(0).model.window;
  };
  EXPECT_EQ(window_of_plain("name, power.draw", "NVIDIA H100 PCIe, 70"), second);
  EXPECT_EQ(window_of_plain("name, power.draw", "NVIDIA RTX A1000, 20"), second);
  EXPECT_EQ(window_of_plain("name, power.draw", "NVIDIA A100-SXM4-40GB, 70"), std::nullopt);
  EXPECT_EQ(window_of_plain("power.draw, power.draw.average, power.draw.instant", "70, 70, 90"), second);
  EXPECT_EQ(window_of_plain("name, power.draw, power.draw.instant", "NVIDIA GeForce RTX 3090, 70, 70"),
            std::nullopt);
  EXPECT_LT(window_of_plain("power.draw.instant", "70").value(), second);
}

TEST(NvidiaSmi, AModuleContainsItsGpu) {
  constexpr std::string_view fields =
      "power.draw.instant [W], module.power.draw.instant [W], module.power.limit [W]";
  EXPECT_THAT(meter_outline(imported(two_rounds(fields, {"100 W, 180 W, 900 W"}))),
              ElementsAre("module0", "gpu0<module0"));
  EXPECT_THAT(meter_outline(imported(two_rounds(fields, {"100 W, [N/A], [N/A]"}))), ElementsAre("gpu0"));
}

TEST(NvidiaSmi, ColumnPicksOneField) {
  const auto log = two_rounds("power.draw [W], power.draw.instant [W], power.limit [W]", {"100, 120, 300"});
  EXPECT_EQ(joules(log, {.column = "power.draw.instant"}), 120);
  EXPECT_THAT(refusal(log, {.column = "power.limit"}), HasSubstr("'power.draw', 'power.draw.instant'"));
}

TEST(NvidiaSmi, RefusesLogsWithoutJoules) {
  EXPECT_THAT(refusal(two_rounds("power.draw [W]", {"[N/A]"})), HasSubstr("[N/A]"));
  EXPECT_THAT(refusal(two_rounds("power.limit [W]", {"300 W"})), HasSubstr("add power.draw"));
  EXPECT_THAT(refusal("index, power.draw [W]\n0, 30 W\n1, 40 W\n"), HasSubstr("one snapshot"));
  EXPECT_THAT(refusal("index, power.draw [W]\n0, 30 W\n0, 40 W\n"), HasSubstr("--interval"));
}

TEST(NvidiaSmi, SplitsGpusThatTakeTurnsInRounds) {
  for (const auto& powers : {std::vector{100, 100}, {50, 60, 300}, {70, 70, 70, 70, 70, 70, 70, 400}}) {
    const Recording recording = imported(interleaved(powers, 3, 1000));
    ASSERT_EQ(recording.inventory.channels.size(), powers.size());
    EXPECT_NEAR(joules(recording.inventory.channels.back()), 20 * powers.back(), 1e-6);
    EXPECT_THAT(warning_codes(recording), ElementsAre("interleaved-gpus"));
  }
  EXPECT_THAT(meter_outline(imported(interleaved({30, 50}, 0, 1000))), ElementsAre("gpu0", "gpu1"));
}

TEST(NvidiaSmi, SplitsGpusBetweenRepeatedHeaders) {
  constexpr std::string_view round = "power.draw [W]\n30 W\n50 W\n";
  const Recording recording = imported(formatted("{0}{0}{0}", round), {.interval = second});
  EXPECT_EQ(joules(recording.inventory.channels.at(1)), 100);
}

TEST(NvidiaSmi, RefusesGpusThatCannotBeSeparated) {
  EXPECT_THAT(refusal(interleaved({100, 100, 100}, 3, 1000, 10)), HasSubstr("add index"));
  EXPECT_THAT(refusal(interleaved({50, 50}, 0, 1000)), HasSubstr("several devices"));
  EXPECT_THAT(refusal(interleaved({50, 300}, 10, 20)), HasSubstr("add index"));
  EXPECT_THAT(refusal(interleaved({70, 70, 70, 300}, 10, 40)), HasSubstr("add index"));
  EXPECT_THAT(refusal("50\n300\n51\n301\n50\n300\n52\n299\n", {.interval = second}),
              HasSubstr("every 2 rows"));
}

TEST(NvidiaSmi, OneGpuThatIsPolledFastStaysOne) {
  EXPECT_THAT(meter_outline(imported(interleaved({160, 160}, 6, 20))), ElementsAre("gpu0"));
}

TEST(NvidiaSmi, OneGpuUnderASquareWaveStaysOne) {
  EXPECT_THAT(meter_outline(imported(interleaved({60, 60, 60, 60, 60, 300, 300, 300, 300, 300}, 100, 1000))),
              ElementsAre("gpu0"));
}

}  // namespace
}  // namespace wattline::test
