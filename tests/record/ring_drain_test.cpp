#include "record/tracing/ring_drain.hpp"

#include <fcntl.h>

#include <csignal>

#include "base/text.hpp"
#include "record/recorded_run.hpp"
#include "store/node_reader.hpp"

namespace wattline::test {
namespace {

using namespace testing;

/// A drain that runs only when a test says so.
class Drain : public Test {
 protected:
  ProcessOptions connected(Environment environment = {}) const {
    environment[wire::folder_variable] = drain.folder();
    return {environment};
  }

  Recording finish() {
    drain.finish();
    encoder.mark_complete();
    return read_node_file(scratch.write("node", encoder.take_bytes()));
  }

  Scratch scratch;
  Inventory inventory{.devices = {{.id = "GPU-aa", .vendor = "NVIDIA", .uuid = "GPU-aa", .index = 0},
                                  {.id = "GPU-bb", .vendor = "NVIDIA", .uuid = "GPU-bb", .index = 1}}};
  NodeEncoder encoder{{}, inventory};
  RingDrain drain{encoder, inventory.devices, wire::TickSource::monotonic};
};

TEST_F(Drain, GivesEachLaneTheDevicesThatItsOwnProcessSaw) {
  Process first({guest(), "pair"}, connected({{"CUDA_VISIBLE_DEVICES", "GPU-bb"}}));
  first.wait();
  Process({guest(), "pair"}, connected({{"CUDA_VISIBLE_DEVICES", ""}})).wait();
  const auto lanes = finish().timeline.lanes;
  ASSERT_EQ(lanes.size(), 2U);
  EXPECT_EQ(lanes[0].process, first.pid());
  EXPECT_EQ(lanes[0].thread, first.pid());
  EXPECT_THAT(lanes[0].visible_devices, Optional(ElementsAre("GPU-bb")));
  EXPECT_THAT(lanes[1].visible_devices, Optional(IsEmpty()));
}

TEST_F(Drain, EndsALaneWhenItsProcessEndedNotWhenThatIsNoticed) {
  Process({guest(), "odd-names"}, connected()).wait();
  const Nanos exited_by = monotonic_now();
  Process killed({guest(), "burst-then-die"}, connected());
  killed.wait();
  const Nanos killed_by = monotonic_now();
  drain.note_exit(killed.pid(), killed_by);

  std::vector<Nanos> ends;
  for (const Event& event : all_events(finish())) {
    if (event.type == EventType::lane_end) ends.push_back(event.time);
  }
  EXPECT_THAT(ends, ElementsAre(Lt(exited_by), killed_by));
}

TEST_F(Drain, FreesTheRingsOfThreadsThatAreGone) {
  const auto mapped_rings = [&] {
    return contains(read_file("/proc/self/maps").value(), (drain.folder() / wire::ring_prefix).string());
  };
  Process process({guest(), "wait", scratch / "gate"}, connected());
  announced_process(process);
  drain.drain();
  EXPECT_TRUE(mapped_rings());
  ::kill(process.pid(), SIGKILL);
  process.wait();
  drain.drain();
  EXPECT_FALSE(mapped_rings());
  EXPECT_THAT(std::vector(std::filesystem::directory_iterator(drain.folder()), {}), SizeIs(1));
}

TEST_F(Drain, WarnsOfMalformedFiles) {
  for (const char* name : {"ring-900", "process-901"})
    ASSERT_TRUE(replace_file(drain.folder() / name, "junk"));
  Process({guest(), "pair"}, connected()).wait();
  const Recording recording = finish();
  EXPECT_THAT(warning_codes(recording), ElementsAre("damaged-ring"));
  EXPECT_THAT(recording.timeline.lanes, SizeIs(1));
}

TEST_F(Drain, WarnsOfAProbeOfAnotherVersionWhichSwitchesItselfOff) {
  const UniqueFd file(::open((drain.folder() / wire::board_name).c_str(), O_RDWR | O_CLOEXEC));
  const Mapping board = map_file(file.get());
  ++static_cast<wire::Board*>(board.get())->version;
  EXPECT_EQ(Process({guest(), "pair"}, connected()).wait().status, 0);
  const Recording recording = finish();
  EXPECT_THAT(warning_codes(recording), ElementsAre("probe-version"));
  EXPECT_THAT(recording.timeline.lanes, IsEmpty());
}

}  // namespace
}  // namespace wattline::test
