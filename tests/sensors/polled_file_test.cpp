#include "sensors/sysfs/polled_file.hpp"

#include <gtest/gtest.h>

#include <array>

#include "sensors/pace.hpp"
#include "sensors/sysfs/attributes.hpp"

namespace wattline {
namespace {

TEST(PolledFile, ReadsRealSysfsFromItsStartEachTime) {
  const std::string path = "/sys/devices/system/cpu/online";
  const auto expected = read_file(path);
  if (!expected) GTEST_SKIP() << "sysfs is not mounted";
  sysfs::PolledFile file(path);
  std::array<char, 4096> buffer;
  for (int read = 0; read < 3; ++read) EXPECT_EQ(file.read(buffer), *expected);
}

TEST(CpuList, HasRangesAndRefusesNonsense) {
  EXPECT_EQ(sysfs::parse_cpu_list("0-2,64"), (std::vector{0, 1, 2, 64}));
  EXPECT_TRUE(sysfs::parse_cpu_list("0-99999999999").empty());
  EXPECT_TRUE(sysfs::parse_cpu_list("").empty());
}

TEST(ReadBudget, SpacesOutReadsThatAreAlwaysCostlyButNotAfterOneSlowRead) {
  ReadBudget budget(100, 50 * millisecond);
  const auto after_reads_of = [&](Nanos cost, int reads) {
    for (int read = 0; read < reads; ++read) budget.spent(cost);
    return budget.interval(10 * millisecond) / millisecond;
  };
  EXPECT_EQ(after_reads_of(microsecond, 4), 10);
  EXPECT_EQ(after_reads_of(second, 1), 10);
  EXPECT_EQ(after_reads_of(350 * microsecond, 4), 30);
  EXPECT_EQ(after_reads_of(5 * millisecond, 4), 50);
  EXPECT_EQ(after_reads_of(100 * millisecond, 4), 400);
}

}  // namespace
}  // namespace wattline
