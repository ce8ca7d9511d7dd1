#include "sensors/sysfs/polled_file.hpp"

#include <gtest/gtest.h>

#include <array>
#include <fstream>

#include "sensors/pace.hpp"
#include "sensors/sysfs/attributes.hpp"
#include "support/scratch.hpp"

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

TEST(PolledFile, FollowsACopyThatIsRewrittenRenamedOverOrSwappedByALink) {
  const test::Scratch scratch;
  scratch.write("old/value", "1");
  scratch.write("new/value", "4");
  std::filesystem::create_directory_symlink("old", scratch / "link");
  sysfs::PolledFile renamed_over(scratch / "old/value");
  sysfs::PolledFile linked(scratch / "link/value");
  std::array<char, 8> buffer;
  EXPECT_EQ(renamed_over.read(buffer), "1");
  EXPECT_EQ(linked.read(buffer), "1");
  std::ofstream(scratch / "old/value") << "2";
  EXPECT_EQ(renamed_over.read(buffer), "2");

  std::filesystem::remove(scratch / "link");
  std::filesystem::create_directory_symlink("new", scratch / "link");
  for (int read = 0; read < 8; ++read) linked.read(buffer);
  EXPECT_EQ(linked.read(buffer), "4");

  std::filesystem::rename(scratch.write("next", "3"), scratch / "old/value");
  EXPECT_EQ(renamed_over.read(buffer), "3");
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
