#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <ctime>

#include "base/files.hpp"
#include "sensors/cpu_model/process_tree.hpp"
#include "sensors/simulated_node.hpp"
#include "support/process.hpp"

namespace wattline::test {
namespace {

using ::testing::ElementsAre;

constexpr double burst_s = 0.15;

void burn_cpu() {
  const std::clock_t end = std::clock() + static_cast<std::clock_t>(burst_s * CLOCKS_PER_SEC);
  while (std::clock() < end) continue;
}

/// A program that waits to be started. Then a child that it reaps, that child's child and the program itself
/// each use one burst of CPU time.
class Family {
 public:
  Family() {
    std::array<int, 2> ends{};
    EXPECT_EQ(::pipe(ends.data()), 0);
    const UniqueFd waits(ends[0]);
    starts_.reset(ends[1]);
    pid_ = ::fork();
    if (pid_ != 0) return;
    starts_.reset();
    char byte = 0;
    if (::read(waits.get(), &byte, 1) != 0) ::_exit(1);
    for (int generation = 0; generation < 2 && ::fork() == 0; ++generation) continue;
    ::wait(nullptr);
    burn_cpu();
    ::_exit(0);
  }

  pid_t pid() const { return pid_; }
  void start() { starts_.reset(); }

  /// It stays a zombie.
  bool has_ended() const {
    siginfo_t info{};
    return ::waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid != 0;
  }

  /// The CPU seconds of them all, by the kernel's own account.
  double reap() const {
    rusage usage{};
    ::wait4(pid_, nullptr, 0, &usage);
    return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
  }

 private:
  UniqueFd starts_;
  pid_t pid_ = 0;
};

/// Reads while the family runs and once more when it has ended, checking that the count never falls.
double follow(Family& family, const std::function<double()>& read_seconds) {
  family.start();
  double latest = 0;
  EXPECT_TRUE(eventually([&] {
    const bool ended = family.has_ended();
    const double before = std::exchange(latest, read_seconds());
    EXPECT_GE(latest, before);
    return ended;
  }));
  return latest;
}

using CpuModel = SimulatedNode;

TEST_F(CpuModel, IsLabelledAndStatesItsAssumptions) {
  discover();
  EXPECT_THAT(counted(), ElementsAre("cpu-model"));
  EXPECT_EQ(meter("cpu-model").origin, Origin::modelled);
  EXPECT_EQ(meter("cpu-model").properties.at("base_power_w"), "2");
  EXPECT_EQ(meter("cpu-model").properties.at("busy_cpu_power_w"), "10");
  for (const char* source : {"rapl-powercap", "rapl-perf", "grace-hwmon", "nvml", "amdgpu", "cray-pm"}) {
    EXPECT_THAT(absence(source), ::testing::ContainsRegex("[a-z].*; [a-z]")) << source;
  }
}

TEST_F(CpuModel, NeverStandsBesideACountedMeter) {
  add_rapl_zone("intel-rapl:0", "psys");
  discover();
  EXPECT_THAT(counted(), ElementsAre("cpu-model"));
  add_rapl_zone("intel-rapl:1", "package-0");
  discover();
  EXPECT_THAT(tree(), ElementsAre("psys", "package0"));
}

TEST_F(CpuModel, OfTheWholeNodeIsBasePowerPlusBusyTime) {
  discover();
  std::vector<Sample> samples;
  node.sensors[0]->read(samples);
  burn_cpu();
  node.sensors[0]->read(samples);
  ASSERT_EQ(samples.size(), 4);
  const double busy_s = static_cast<double>(samples[3].raw - samples[1].raw) * 1e-6;
  EXPECT_GT(busy_s, burst_s / 2);
  EXPECT_NEAR(static_cast<double>(samples[2].raw - samples[0].raw) * 1e-6,
              2 * to_seconds(samples[2].time - samples[0].time) + 10 * busy_s, 1e-4);
}

TEST_F(CpuModel, FollowsAProcessAndItsDescendantsOnceAndNothingElse) {
  options.follows_processes = true;
  discover();
  Family family;
  node.sensors[0]->follow_process(family.pid());
  node.sensors[0]->follow_process(family.pid());
  burn_cpu();
  EXPECT_LT(value("cpu-model", "model:cpu_time"), burst_s / 2);
  const double seen = follow(family, [&] { return value("cpu-model", "model:cpu_time"); });
  const double truth = family.reap();
  // perf's clock also runs while a hypervisor has the CPU, so only the lower bound is tight.
  EXPECT_GT(seen, truth - burst_s / 2);
  EXPECT_LT(seen, truth * 1.9);
  EXPECT_GE(value("cpu-model", "model:cpu_time"), seen);
}

TEST(ProcessTree, CountsLiveAndReapedDescendantsOnce) {
  Family family;
  ProcessTree tree(family.pid());
  const double seen = follow(family, [&] { return to_seconds(tree.cpu_time()); });
  EXPECT_NEAR(seen, family.reap(), burst_s / 3);
  EXPECT_NEAR(to_seconds(tree.cpu_time()), seen, 1e-3);
}

TEST(ProcessTree, CountsDescendantsThatCameAndWentBetweenReads) {
  Family family;
  ProcessTree tree(family.pid());
  tree.cpu_time();
  family.start();
  ASSERT_TRUE(eventually([&] { return family.has_ended(); }));
  const double seen = to_seconds(tree.cpu_time());
  EXPECT_NEAR(seen, family.reap(), burst_s / 3);
}

TEST(ProcessTree, SeesAChildWhileItRuns) {
  Process shell({"sh", "-c", "while :; do :; done & wait"});
  ProcessTree tree(shell.pid());
  EXPECT_TRUE(eventually([&] { return tree.cpu_time() > 100 * millisecond; }));
}

}  // namespace
}  // namespace wattline::test
