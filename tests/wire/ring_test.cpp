#include <gmock/gmock.h>

#include <random>
#include <string>
#include <thread>
#include <vector>

#include "wire/ring_reader.hpp"
#include "wire/ring_writer.hpp"

namespace wattline::wire {
namespace {

using testing::ElementsAre;

constexpr std::uint64_t far_future = UINT64_MAX / 2;

/// A ring with both its ends, and what has been read from it.
struct TestRing {
  explicit TestRing(std::size_t capacity) : words(capacity) {}

  bool drain(std::uint64_t latest = far_future) { return reader.read(reader.published(), latest, *this); }
  void name(NameKind /*kind*/, std::string_view text) { names.emplace_back(text); }
  void span(const Span& span) { events.push_back(names.at(span.name) + '@' + names.at(span.device)); }
  void fact(Fact /*fact*/, std::uint64_t /*value*/) {}
  void warning(std::string_view /*payload*/) {}
  void event(Tag tag, std::uint32_t number, std::uint64_t ticks) {
    const bool has_id = tag != Tag::begin && tag != Tag::end && tag != Tag::end_alone;
    events.push_back(has_id ? '#' + std::to_string(number)
                            : (tag == Tag::begin ? "+" : "-") + names.at(number));
    times.push_back(ticks);
  }
  void inject(const std::vector<std::uint64_t>& raw) {
    for (const std::uint64_t word : raw) view.at(header.written++) = word;
  }

  RingHeader header{};
  std::vector<std::uint64_t> words;
  RingView view{&header, words.data(), words.size()};
  RingWriter writer{view};
  RingReader reader{view, 0};
  std::vector<std::string> names;
  std::vector<std::string> events;
  std::vector<std::uint64_t> times;
};

bool nests_properly(const std::vector<std::string>& events) {
  std::vector<std::string> open;
  for (const std::string& event : events) {
    if (event[0] == '+') {
      open.push_back(event.substr(1));
    } else if (open.empty() || open.back() != event.substr(1)) {
      return false;
    } else {
      open.pop_back();
    }
  }
  return open.empty();
}

TEST(Ring, KeepsNamesOrderAndTimes) {
  TestRing ring(64);
  RingName outer{"a name of several words"};
  RingName empty{""};
  const std::uint64_t much_later = 20 + 3 * max_event_step;
  ring.writer.begin(outer, 10);
  ring.writer.begin(empty, 20);
  ring.writer.end(empty, 19);
  ring.writer.end(outer, much_later);
  ASSERT_TRUE(ring.drain());
  EXPECT_THAT(ring.events, ElementsAre("+a name of several words", "+", "-", "-a name of several words"));
  EXPECT_THAT(ring.times, ElementsAre(10, 20, 20, much_later));
}

TEST(Ring, HoldsABurstOfFiftyThousandPairs) {
  TestRing ring(standard_ring_words);
  RingName name{"burst"};
  for (int pair = 0; pair < 50'000; ++pair) {
    ring.writer.begin(name, pair);
    ring.writer.end(name, pair);
  }
  ASSERT_TRUE(ring.drain());
  EXPECT_EQ(ring.events.size(), 100'000U);
  EXPECT_EQ(ring.header.dropped_events, 0U);
}

TEST(Ring, WhenFullDropsWholePairsAndKeepsOpenEnds) {
  TestRing ring(64);
  RingName outer{"outer"};
  RingName inner{"inner"};
  ring.writer.begin(outer, 1);
  for (int pair = 0; pair < 100; ++pair) {
    ring.writer.begin(inner, 2);
    ring.writer.end(inner, 2);
  }
  ring.writer.end(outer, 2 * max_event_step);
  ASSERT_TRUE(ring.drain());
  EXPECT_TRUE(nests_properly(ring.events));
  EXPECT_EQ(ring.events.back(), "-outer");
  EXPECT_EQ(ring.events.size() + ring.header.dropped_events, 202U);
}

TEST(Ring, SkipsTheEndOfADroppedBeginButNotWhatItHolds) {
  TestRing ring(64);
  RingName filler{"filler"};
  RingName lost{"lost"};
  while (ring.header.dropped_events == 0) {
    ring.writer.begin(filler, 1);
    ring.writer.end(filler, 1);
  }
  ring.writer.begin(lost, 2);
  ASSERT_TRUE(ring.drain());
  ring.events.clear();
  ring.writer.begin(filler, 3);
  ring.writer.end(filler, 4);
  ring.writer.end(lost, 5);
  ASSERT_TRUE(ring.drain());
  EXPECT_THAT(ring.events, ElementsAre("+filler", "-filler"));
}

TEST(Ring, BeginsThatNeverEndDoNotClogIt) {
  TestRing ring(64);
  RingName name{"open"};
  for (int count = 0; count < 1000; ++count) {
    ring.writer.begin(name, count);
    ASSERT_TRUE(ring.drain());
  }
  EXPECT_EQ(ring.events.size(), 1000U);
}

TEST(Ring, SkipsLongRecordsOfLaterProbes) {
  TestRing ring(64);
  ring.inject({long_record_word(static_cast<LongType>(99), 0, 9), 0, 0,
               long_record_word(LongType::name, 0, 0), event_word(Tag::begin, 0, 7)});
  ASSERT_TRUE(ring.drain());
  EXPECT_THAT(ring.times, ElementsAre(7));
}

TEST(Ring, RefusesDamage) {
  const std::uint64_t empty_name = long_record_word(LongType::name, 0, 0);
  const std::vector<std::vector<std::uint64_t>> cases{{0},
                                                      {event_word(Tag::begin, 0, 1)},
                                                      {empty_name, event_word(Tag::begin, 0, 1001)},
                                                      {time_step_word(1001)},
                                                      {long_record_word(LongType::name, 0, 9), 0},
                                                      {long_record_word(LongType::name, 0, UINT32_MAX)},
                                                      std::vector<std::uint64_t>(65, empty_name)};
  for (const auto& words : cases) {
    TestRing ring(64);
    ring.inject(words);
    EXPECT_FALSE(ring.drain(1000)) << testing::PrintToString(words);
    EXPECT_THAT(ring.events, testing::IsEmpty());
  }
}

TEST(Ring, CarriesIdsAcrossLongPausesAndSpansOnlyWhileTheyFit) {
  TestRing ring(32);
  RingName range{"range"};
  RingName kernel{"kernel", NameKind::kernel};
  RingName device{"gpu", NameKind::device};
  const std::uint64_t late = ring.header.start_ticks + 2 * max_id_step;
  ASSERT_TRUE(ring.writer.start_range(range, UINT32_MAX, late));
  ring.writer.mark(Tag::launch, 7, late + 1);
  int spans = 0;
  while (ring.writer.try_span(kernel, device, {})) ++spans;
  ASSERT_TRUE(ring.drain());
  EXPECT_EQ(spans, 4);
  EXPECT_THAT(ring.events, testing::ElementsAre("#4294967295", "+range", "#7", "kernel@gpu", "kernel@gpu",
                                                "kernel@gpu", "kernel@gpu"));
  EXPECT_THAT(ring.times, testing::ElementsAre(late, late, late + 1));
  EXPECT_EQ(ring.header.dropped_events, 0U);
}

TEST(Ring, GivesOnlyKnownNamesAndRisingTimesAfterAScribble) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    TestRing ring(64);
    RingName name{"some region"};
    for (int count = 0; count < 20; ++count) ring.writer.begin(name, count);
    ring.words[random() % 23] ^= std::uint64_t{1} << (random() % 64);
    ring.drain(1000);
    ASSERT_TRUE(std::ranges::is_sorted(ring.times));
    ASSERT_THAT(ring.times, testing::Each(testing::Le(1000U)));
  }
}

TEST(Ring, ConcurrentEndsLoseNothingUncounted) {
  TestRing ring(256);
  std::uint64_t made = 0;
  std::thread producer([&] {
    std::mt19937 random(2);
    std::vector<RingName> names{{"a"}, {"bb"}, {"a rather longer name"}};
    std::vector<RingName*> open;
    // It goes on until the ring has been round many times, however the two threads are scheduled.
    while (ring.writer.written() < 20'000 || !open.empty()) {
      if (open.empty() || (open.size() < 8 && random() % 2 == 0)) {
        open.push_back(&names[random() % names.size()]);
        ring.writer.begin(*open.back(), ++made);
      } else {
        ring.writer.end(*open.back(), ++made);
        open.pop_back();
      }
      if (made % 1000 == 0) std::this_thread::yield();
    }
    ring.writer.close(made);
  });
  bool sound = true;
  for (bool ended = false; !ended; std::this_thread::yield()) {
    ended = ring.header.end_ticks.load(std::memory_order_acquire) != 0;
    sound = ring.drain() && sound;
  }
  producer.join();
  EXPECT_TRUE(sound);
  EXPECT_TRUE(nests_properly(ring.events));
  EXPECT_TRUE(std::ranges::is_sorted(ring.times));
  EXPECT_EQ(ring.events.size() + ring.header.dropped_events, made);
}

}  // namespace
}  // namespace wattline::wire
