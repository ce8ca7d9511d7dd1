#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "../imported.hpp"
#include "archive_writer.hpp"
#include "formats/otf2/otf2_import.hpp"
#include "support/process.hpp"

namespace wattline::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<Event> events_of(const Recording& recording) {
  std::vector<Event> all;
  recording.timeline.events->replay(
      [&](std::span<const Event> events) { all.insert(all.end(), events.begin(), events.end()); });
  return all;
}

class Otf2Events : public testing::Test {
 public:
  void add_calls(OTF2_LocationRef location, int calls, double period) {
    for (int call = 0; call < calls; ++call)
      writer.call(location, call * period, (call + 0.5) * period, work);
  }

  Scratch scratch;
  ArchiveWriter writer{scratch / "trace"};
  OTF2_LocationGroupRef process = writer.process(writer.node("n1"));
  OTF2_LocationRef thread = writer.thread(process);
  OTF2_RegionRef work = writer.region("work");
};

TEST_F(Otf2Events, KernelsAreLinkedToTheirLaunchesInOrder) {
  const auto stream = writer.stream(process, 0, "NVIDIA H100");
  const auto kernel = writer.region("_Z4stepPf", OTF2_PARADIGM_CUDA);
  for (double time = 0; const auto* name : {"first", "second"}) {
    const auto region = writer.region(name);
    writer.enter(thread, time, region);
    writer.callsite(thread, time, 42);
    writer.leave(thread, time += 0.5, region);
  }
  writer.call(stream, 0, 2, writer.region("COMPUTE IDLE", OTF2_PARADIGM_CUDA, OTF2_REGION_ROLE_ARTIFICIAL));
  for (const auto& [start, end] : {std::pair{2, 3}, {3, 8}}) {
    writer.enter(stream, start, kernel);
    writer.callsite(stream, start, 42);
    writer.leave(stream, end, kernel);
  }
  const auto sampler = writer.sampler(process);
  const auto power = writer.metric({{"nvml:::H100:device_0:power"}});
  for (int time = 0; time <= 10; ++time) writer.sample(sampler, time, power, {100e3});
  writer.finish();

  const auto report = report_of({scratch / "trace"});
  EXPECT_EQ(report.at("regions").size(), 3);
  EXPECT_NEAR(region_figure(report, "step(float*)"), 600, 1e-6);
  EXPECT_NEAR(region_figure(report, "first"), 100, 1e-6);
  EXPECT_NEAR(region_figure(report, "second"), 500, 1e-6);
}

TEST_F(Otf2Events, MappingTablesAndClockOffsetsApply) {
  writer.localise(thread, {writer.region("mapped")}, 0.25);
  writer.call(thread, 1, 900.000000004, 0);
  const Recording recording = import_recordings(writer.finish(), {}).at(0);
  EXPECT_EQ(recording.timeline.activities.at(0).name, "mapped");
  EXPECT_THAT(events_of(recording), ElementsAre(Event{1'250'000'000, 0, 0, EventType::begin},
                                                Event{900'250'000'004, 0, 0, EventType::end}));
}

TEST_F(Otf2Events, ReplayIsTheSameFromTheCacheAndFromTheArchive) {
  add_calls(thread, 40'000, 1e-4);
  add_calls(writer.thread(process), 30'000, 1.3e-4);
  const auto stream = writer.stream(process, 0, "GPU");
  constexpr int kernels = 2000;
  for (int call = 0; call < kernels; ++call) {
    writer.enter(stream, call * 1e-3, work);
    writer.callsite(stream, call * 1e-3, 7);
    writer.leave(stream, call * 1e-3 + 5e-4, work);
  }
  const auto anchor = writer.finish();
  const auto cached = events_of(import_recordings(anchor, {}).at(0));
  EXPECT_EQ(cached.size(), 140'000 + 3 * kernels);
  EXPECT_TRUE(std::ranges::is_sorted(cached, {}, &Event::time));
  for (const std::size_t cache_bytes : {0, 300'000}) {
    const Recording recording = formats::read_otf2(anchor, {}, cache_bytes).at(0);
    EXPECT_TRUE(events_of(recording) == cached);
    EXPECT_TRUE(events_of(recording) == cached);
  }
  const Recording uncached = formats::read_otf2(anchor, {}, 0).at(0);
  std::filesystem::remove(scratch / "trace/traces/0.evt");
  EXPECT_THAT(error_of([&] { events_of(uncached); }), HasSubstr("could not be read again"));
}

TEST_F(Otf2Events, WithoutAMetricGiveTimesOnly) {
  add_calls(thread, 4, 1);
  const auto report = report_of({writer.finish()});
  EXPECT_TRUE(report.at("energy_j").is_null());
  EXPECT_EQ(region_figure(report, "work", "time_s"), 2);
}

TEST_F(Otf2Events, MissingFilesLeaveTheRestUsable) {
  for (const auto each : {thread, writer.thread(process), writer.thread(process)}) add_calls(each, 4, 1);
  const auto anchor = writer.finish();
  std::filesystem::remove(scratch / "trace/traces/1.evt");
  std::filesystem::remove(scratch / "trace/traces/2.def");
  const auto report = report_of({anchor});
  EXPECT_EQ(report.at("complete"), false);
  EXPECT_EQ(region_figure(report, "work", "calls"), 4);
  EXPECT_THAT(report.at("warnings").dump(), HasSubstr("2 of 3 locations"));
}

TEST_F(Otf2Events, WithoutAnyMappingTableOnlyTheFirstRankIsRead) {
  for (const auto each : {thread, writer.thread(process)}) add_calls(each, 4, 1);
  const auto anchor = writer.finish();
  for (const char* file : {"0.def", "1.def"}) std::filesystem::remove(scratch / "trace/traces" / file);
  const auto report = report_of({anchor});
  EXPECT_EQ(report.at("complete"), false);
  EXPECT_EQ(region_figure(report, "work", "calls"), 4);
  EXPECT_THAT(report.at("warnings").dump(), HasSubstr("lost the .def files"));
  std::filesystem::remove(anchor);
  for (const char* part : {"trace", "trace/traces.def", "trace/traces/0.evt"})
    EXPECT_THAT(run_wattline({"report", scratch / part}).err, HasSubstr("without its .otf2 file"));
}

TEST_F(Otf2Events, ACutFileGivesItsWholeChunks) {
  add_calls(thread, 40'000, 1e-4);
  const auto anchor = writer.finish();
  auto whole = events_of(import_recordings(anchor, {}).at(0));
  std::filesystem::resize_file(scratch / "trace/traces/0.evt", OTF2_CHUNK_SIZE_MIN * 5 / 2);
  const Recording recording = import_recordings(anchor, {}).at(0);
  EXPECT_THAT(warning_codes(recording), Contains("cut-input"));
  const auto part = events_of(recording);
  EXPECT_GT(part.size(), 40'000);
  whole.resize(part.size());
  EXPECT_TRUE(part == whole);
}

TEST_F(Otf2Events, ABrokenArchiveGetsOneMessage) {
  add_calls(thread, 4, 1);
  const auto anchor = writer.finish();
  const auto expect_refusal = [&](const char* cause) {
    const Outcome outcome = run_wattline({"report", anchor});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1);
  };
  std::filesystem::remove_all(scratch / "trace/traces");
  expect_refusal("neither regions nor energy");
  std::filesystem::resize_file(scratch / "trace/traces.def", 40);
  expect_refusal("definitions are missing or damaged");
  std::filesystem::resize_file(anchor, 20);
  expect_refusal("not an OTF2 anchor");
}

}  // namespace
}  // namespace wattline::test
