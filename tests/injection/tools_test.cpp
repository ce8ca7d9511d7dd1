// The probes for rocprofiler-sdk, ROCTx and Kokkos.
#include "installed_copy.hpp"
#include "store/node_reader.hpp"
#include "store/run_folder.hpp"

namespace wattline::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::UnorderedElementsAre;

class Rocm : public InstalledCopy {
 protected:
  static Words guest(std::string_view steps) {
    return with_steps({test_program("guest_of_rocprofiler-sdk-roctx")}, steps);
  }

  struct Span {
    std::string name_and_device;
    Interval when;
  };

  std::vector<Span> spans() const {
    const Timeline timeline = read_node_file(list_node_files(scratch / "run").at(0)).timeline;
    std::vector<Span> found;
    timeline.events->replay([&](std::span<const Event> events) {
      for (const Event& event : events) {
        const auto& device = timeline.lanes[event.lane].device;
        if (device && event.type == EventType::begin)
          found.push_back({timeline.activities[event.subject].name + " on " + *device, {event.time, 0}});
        if (device && event.type == EventType::end) found.back().when.end = event.time;
      }
    });
    return found;
  }

  Words places() const {
    Words found;
    for (const Span& span : spans()) found.push_back(span.name_and_device);
    return found;
  }
};

TEST_F(Rocm, CreditsALateKernelToTheRangeThatLaunchedIt) {
  const Outcome outcome = record(guest("load _Z4gemmPfi push forward launch 3 pop push waiting run 200 pop"));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(rows(), UnorderedElementsAre("forward x1", "waiting x1", "gemm(float*, int) x1"));

  const auto printed =
      split(std::string_view(outcome.out).substr(outcome.out.find("ran ") + 4), '\n').front();
  const Interval truth{*parse_integer(split(printed, ' ').at(0)), *parse_integer(split(printed, ' ').at(1))};
  EXPECT_LT(std::abs(spans().at(0).when.start - truth.start), 200 * microsecond);
  EXPECT_LT(std::abs(spans().at(0).when.end - truth.end), 200 * microsecond);

  const double joules = 600 * to_seconds(truth.end - truth.start);
  EXPECT_EQ(row("gemm(float*, int)").at("kind"), "kernel");
  EXPECT_NEAR(row("gemm(float*, int)").at("energy_j"), joules, 0.01 * joules);
  EXPECT_NEAR(row("forward").at("by_meter").at("gpu1"), joules, 0.01 * joules);
  EXPECT_THAT(row("waiting").at("by_meter"), IsEmpty());
}

TEST_F(Rocm, CreditsABackwardPassToTheMainThreadsRange) {
  record(guest("load k push backward autograd-launch 1 pop run 20"));
  EXPECT_NEAR(row("backward").at("energy_j"), 400 * row("k").at("time_s").get<double>(), 0.1);
}

TEST_F(Rocm, PutsWorkOnItsOwnDieOrPartition) {
  record(
      guest("load k launch 1 run 1 launch 2 run 1 launch 3 run 1 launch 4 run 1 "
            "copy 0 2 run 1 copy 4 0 run 1 copy 3 3 run 1 copy 1 3 run 1 copy 0 0 run 1"));
  EXPECT_THAT(places(),
              ElementsAre("k on 0000:c1:00.0", "k on 0000:c6:00.0", "k on 0001:1b:00.0", "k on 0001:1b:00.1",
                          "[ROCm memcpy HtoD] on 0000:c6:00.0", "[ROCm memcpy DtoH] on 0001:1b:00.1",
                          "[ROCm memcpy DtoD] on 0001:1b:00.0", "[ROCm memcpy PtoP] on 0000:c1:00.0"));
  EXPECT_TRUE(row("[ROCm memcpy HtoD]").at("by_meter").contains("gpu0"));
  EXPECT_EQ(report.at("dropped_events"), 0);
}

TEST_F(Rocm, FindsAPartitionsCardWithoutTheDriversTopology) {
  std::filesystem::remove_all(scratch / "root/sys/class/kfd");
  record(guest("load k launch 4 run 1"));
  EXPECT_THAT(places(), ElementsAre("k on 0001:1b:00.0"));
}

TEST_F(Rocm, KeepsTheKernelsOfAKilledProgram) {
  EXPECT_EQ(record(guest("load k launch 1 run 1 launch 1 run 1 await-flush die")).status, 137);
  EXPECT_THAT(rows(), ElementsAre("k x2"));
}

TEST_F(Rocm, CountsDropsOnceAndSurvivesFork) {
  const Outcome outcome =
      record(guest("load k drop 5 launch 1 run 1 fork launch 1 run-untimed launch 1 run 1"));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(rows(), ElementsAre("k x2"));
  EXPECT_EQ(report.at("dropped_events"), 6);
}

TEST_F(Rocm, StartsAndStopsTheSdkWithTheWindow) {
  const Words steps =
      guest("load early await-tracing 1 launch 1 run 800 await-tracing 0 load late launch 1 run 1");
  EXPECT_EQ(run(record_words({"--trace-from", "0.7s", "--trace-to", "3s"}) + steps).status, 0);
  EXPECT_THAT(rows(), ElementsAre("early x1"));
}

TEST_F(Rocm, LeavesKernelsAloneWhenOnlyRegionsAreWanted) {
  run(record_words({"--trace", "regions"}) + guest("push a load k launch 1 run 1 pop"));
  EXPECT_THAT(rows(), ElementsAre("a x1"));
}

TEST_F(Rocm, SaysWhyKernelsAreMissingAndGivesRangesEnergyByTime) {
  for (const auto& [variable, reason] : {std::pair{"STAND_IN_VERSION", "uses rocprofiler-sdk 0.6"},
                                         std::pair{"STAND_IN_REFUSES", "would not trace kernels"}}) {
    EXPECT_EQ(record(guest("push a load k launch 1 run 20 pop"), {{variable, "600"}}).status, 0);
    EXPECT_THAT(warning("kernels-untraced"), HasSubstr(reason));
    EXPECT_THAT(rows(), ElementsAre("a x1"));
    EXPECT_GT(row("a").at("energy_j"), 0.02 * 990);
  }
}

TEST_F(Rocm, LoadsBesideTheUsersTool) {
  const Outcome outcome =
      record(guest("load k launch 1 run 1"), {{"ROCP_TOOL_LIBRARIES", test_library("users_tool")}});
  EXPECT_THAT(outcome.out, HasSubstr("their tool was configured"));
  EXPECT_THAT(rows(), ElementsAre("k x1"));
}

TEST_F(Rocm, CountsEachRangeOnceAndPassesItOnHoweverRoctxIsReached) {
  const std::string steps = "push outer start first push inner start second pop stop-oldest pop stop-oldest";
  for (const Words& program :
       {Words{test_program("guest_of_roctx64")}, Words{test_program("guest_of_rocprofiler-sdk-roctx")},
        Words{test_program("module_host"), test_library("module_of_roctx64")},
        Words{test_program("module_host"), test_library("module_of_rocprofiler-sdk-roctx")},
        guest("by-handle")}) {
    SCOPED_TRACE(program.back());
    const Outcome outcome = record(with_steps(program, steps));
    EXPECT_EQ(outcome.out, Process(with_steps(program, steps)).wait().out);
    EXPECT_THAT(outcome.out, HasSubstr("roctx stop 1002"));
    EXPECT_THAT(rows(), UnorderedElementsAre("outer x1", "inner x1", "first x1", "second x1"));
    EXPECT_EQ(warning("unmatched-begin") + warning("unmatched-end"), "");
  }
}

class Kokkos : public InstalledCopy {
 protected:
  void expect_only_their_tool(const Words& program, const Environment& environment = {}) {
    SCOPED_TRACE(join(program, " "));
    const Outcome outcome = record(program, environment);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("their tool saw solve"));
    EXPECT_THAT(rows(), IsEmpty());
    EXPECT_THAT(warning("probe-displaced"), HasSubstr("Kokkos loads one tool only"));
  }

  const std::string real = test_program("kokkos_guest");
  const std::string newer = test_program("new_kokkos_stand_in");
  const std::string tool = test_library("users_tool");
};

TEST_F(Kokkos, GivesRegionsSectionsDispatchesAndCopiesWithoutFences) {
  if (!std::filesystem::exists(real)) GTEST_SKIP() << "there is no Kokkos";
  const Outcome outcome = record({"sh", "-c", real});
  EXPECT_EQ(outcome.out, "sum 499500\nfences 0\n");
  EXPECT_THAT(rows(), IsSupersetOf({"solve x1", "fill x3", "sum x1", "prefix x1", "overlap x1",
                                    "brief x20000", "Kokkos::deep_copy Host to Host x1"}));
  const auto seconds = [&](const char* name) { return row(name).at("time_s").get<double>(); };
  EXPECT_GT(seconds("solve"), seconds("fill") + seconds("sum"));
  EXPECT_GT(seconds("overlap"), seconds("sum") + seconds("prefix"));
  EXPECT_EQ(warning("unmatched-begin") + warning("unmatched-end") + warning("kokkos-fences"), "");
}

TEST_F(Kokkos, GivesWayToTheUsersTool) {
  if (!std::filesystem::exists(real)) GTEST_SKIP() << "there is no Kokkos";
  expect_only_their_tool({real}, {{"KOKKOS_PROFILE_LIBRARY", tool}});
  expect_only_their_tool({"env", "KOKKOS_PROFILE_LIBRARY=" + tool, real});
  expect_only_their_tool({real, "--kokkos-tools-library=" + tool});
}

TEST_F(Kokkos, NewerReleasesSeeNoDeprecatedOrConflictingVariable) {
  EXPECT_THAT(record({newer}).err, testing::Not(HasSubstr("deprecated")));
  EXPECT_THAT(rows(), ElementsAre("solve x1"));
  for (const std::string variable : {"KOKKOS_TOOLS_LIBS", "KOKKOS_PROFILE_LIBRARY"}) {
    expect_only_their_tool({newer}, {{variable, tool}});
    expect_only_their_tool({"env", variable + "=" + tool, newer});
  }
}

TEST_F(Kokkos, SaysNothingOfItToOtherPrograms) {
  record({"true"}, {{"KOKKOS_TOOLS_LIBS", tool}});
  EXPECT_EQ(warning("probe-displaced"), "");
}

}  // namespace
}  // namespace wattline::test
