#include "sensors/amd/gpu_metrics.hpp"

#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "sensors/gpu_metrics_tables.hpp"

namespace wattline::test {
namespace {

class GpuMetricsRevision : public ::testing::TestWithParam<int> {};

TEST_P(GpuMetricsRevision, GivesEveryField) {
  const auto metrics = amd::parse_gpu_metrics(gpu_metrics_table(GetParam(), {0x12'3456'789A, 412, 77}));
  ASSERT_TRUE(metrics);
  EXPECT_EQ(metrics->energy, 0x12'3456'789A);
  EXPECT_EQ(metrics->power_w, 412);
  EXPECT_EQ(metrics->hotspot_c, 61);
  EXPECT_EQ(metrics->memory_c, 55);
  EXPECT_EQ(metrics->graphics_percent, 90);
  EXPECT_EQ(metrics->memory_percent, 40);
  EXPECT_EQ(metrics->graphics_mhz, 2100);
  EXPECT_EQ(metrics->memory_mhz, 1300);
  EXPECT_EQ(metrics->throttle_residencies[1].value_or(-1), GetParam() >= 6 ? 77 : -1);
}

TEST_P(GpuMetricsRevision, AllOnesIsMissing) {
  const auto metrics = amd::parse_gpu_metrics(gpu_metrics_table(GetParam(), {~0ULL, 0xFFFF}));
  ASSERT_TRUE(metrics);
  EXPECT_FALSE(metrics->energy);
  EXPECT_FALSE(metrics->power_w);
}

TEST_P(GpuMetricsRevision, IsRefusedWhereverItIsCut) {
  const std::string table = gpu_metrics_table(GetParam());
  for (std::size_t size = 0; size < table.size(); ++size) {
    EXPECT_FALSE(amd::parse_gpu_metrics(table.substr(0, size))) << size;
  }
}

INSTANTIATE_TEST_SUITE_P(Known, GpuMetricsRevision, ::testing::Range(3, 10));

TEST(GpuMetrics, AnUnknownRevisionOrSizeIsRefused) {
  for (const auto& [offset, byte] : {std::pair{3, 2}, {3, 10}, {2, 2}, {0, 0x70}}) {
    std::string table = gpu_metrics_table(5);
    table[offset] = static_cast<char>(byte);
    EXPECT_FALSE(amd::parse_gpu_metrics(table)) << offset << " " << byte;
  }
}

TEST(GpuMetrics, DamagedTagsNeverLeadPastTheTable) {
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    const std::string table = gpu_metrics_table(9);
    std::vector<char> exact(table.begin(), table.end());
    exact[4 + random() % (exact.size() - 4)] = static_cast<char>(random());
    refused += amd::parse_gpu_metrics({exact.data(), exact.size()}) ? 0 : 1;
  }
  EXPECT_GT(refused, 100);
}

}  // namespace
}  // namespace wattline::test
