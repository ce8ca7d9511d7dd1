#include "record/sampler.hpp"

#include <unistd.h>

#include <atomic>
#include <thread>

#include "record/recorded_run.hpp"
#include "store/node_reader.hpp"

namespace wattline::test {
namespace {

using namespace testing;

/// What a test and a sensor share. The sensor's thread may outlive the test.
struct Dial {
  std::atomic<int> reads = 0;
  std::atomic<bool> hung = false;
  std::atomic<Nanos> read_time = 0;
  std::atomic<std::thread::id> reader;
  /// The value moves on by one after this many reads.
  std::atomic<int> reads_per_step = 1;
};

class DialSensor : public Sensor {
 public:
  DialSensor(ChannelIndex channel, std::shared_ptr<Dial> dial) : channel_(channel), dial_(std::move(dial)) {}

  void read(std::vector<Sample>& samples) override {
    dial_->reader = std::this_thread::get_id();
    std::this_thread::sleep_for(std::chrono::nanoseconds(dial_->read_time));
    const int count = dial_->reads++;
    while (dial_->hung) ::usleep(1000);
    samples.push_back({channel_, monotonic_now(), count / dial_->reads_per_step});
  }

 private:
  ChannelIndex channel_;
  std::shared_ptr<Dial> dial_;
};

class Sampling : public Test {
 protected:
  void start(Nanos interval) {
    std::vector<std::unique_ptr<Sensor>> sensors;
    sensors.push_back(std::make_unique<DialSensor>(0, fast));
    sensors.push_back(std::make_unique<DialSensor>(1, slow));
    sampler.emplace(encoder, std::move(sensors), inventory.channels, interval);
  }

  bool share_a_thread() const { return fast->reads > 0 && fast->reader.load() == slow->reader.load(); }

  Recording finish() {
    sampler->finish();
    slow->hung = false;
    encoder.mark_complete();
    return read_node_file(scratch.write("node", encoder.take_bytes()));
  }

  Scratch scratch;
  std::shared_ptr<Dial> fast = std::make_shared<Dial>();
  std::shared_ptr<Dial> slow = std::make_shared<Dial>();
  Inventory inventory{
      .meters = {{"fast"}, {"slow"}},
      .channels = {{"fast", "test:energy", Quantity::energy}, {"slow", "test:power", Quantity::power}}};
  NodeEncoder encoder{{}, inventory};
  std::optional<Sampler> sampler;
};

TEST_F(Sampling, AHungSensorDelaysNoOtherAndIsAbandoned) {
  slow->hung = true;
  start(millisecond);
  ASSERT_TRUE(eventually([&] { return fast->reads > 100 && slow->reads == 1; }));
  const Nanos request = sampler->request_readings();
  EXPECT_TRUE(eventually([&] { return sampler->has_answered(request); }));

  const Recording recording = finish();
  const auto& channels = recording.inventory.channels;
  EXPECT_GT(channels[0].readings.size(), 100U);
  EXPECT_THAT(channels[0].failures, IsEmpty());
  EXPECT_THAT(channels[1].failures, SizeIs(1));
  EXPECT_THAT(recording.warnings, ElementsAre(AllOf(Field(&Warning::code, "sensor-abandoned"),
                                                    Field(&Warning::message, HasSubstr("slow")))));
}

TEST_F(Sampling, QuickSensorsShareAThreadUntilOneProvesSlow) {
  start(10 * millisecond);
  ASSERT_TRUE(eventually([&] { return share_a_thread(); }));
  slow->read_time = 5 * millisecond;
  const int reads = slow->reads;
  ASSERT_TRUE(eventually([&] { return slow->reads > reads + 5; }));
  EXPECT_FALSE(share_a_thread());
  slow->read_time = 0;
  EXPECT_TRUE(eventually([&] { return share_a_thread(); }));
  EXPECT_THAT(finish().warnings, IsEmpty());
}

TEST_F(Sampling, ASensorThatHangsOnTheSharedThreadIsLeftBehindAndMayRecover) {
  start(10 * millisecond);
  ASSERT_TRUE(eventually([&] { return share_a_thread(); }));
  const auto goes_on = [&](const Dial& dial) {
    const int reads = dial.reads;
    return eventually([&] {
      sampler->watch();
      return dial.reads > reads + 10;
    });
  };
  slow->hung = true;
  EXPECT_TRUE(goes_on(*fast));
  slow->hung = false;
  EXPECT_TRUE(goes_on(*slow));
  EXPECT_THAT(finish().warnings, IsEmpty());
}

TEST_F(Sampling, GoesOnAfterTheEndUntilACounterHasMoved) {
  fast->reads_per_step = 3;
  start(3600 * second);
  ASSERT_TRUE(eventually([&] { return fast->reads > 0; }));
  const Recording recording = finish();
  EXPECT_EQ(recording.inventory.channels[0].readings.back().raw, 1);
  EXPECT_EQ(fast->reads, 4);
}

TEST_F(Sampling, GivesUpOnACounterThatStandsStill) {
  fast->reads_per_step = 1'000'000;
  start(3600 * second);
  const Recording recording = finish();
  EXPECT_LT(fast->reads, 60);
  EXPECT_THAT(recording.warnings, IsEmpty());
}

}  // namespace
}  // namespace wattline::test
