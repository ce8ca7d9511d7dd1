#include "wire/call_merger.hpp"

#include <gmock/gmock.h>

#include <map>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "wire/ring_reader.hpp"

namespace wattline::wire {
namespace {

constexpr std::uint64_t slice = 10'000;

struct Totals {
  std::uint64_t calls = 0;
  std::uint64_t ticks = 0;

  bool operator==(const Totals&) const = default;
};

/// A thread's calls, what they add up to, and what a reader makes of them. Keys have the open region first.
struct Calls : testing::Test {
  void call(RingName& called, std::uint64_t ticks) {
    merger.begin(writer, called, now += 7);
    merger.end(writer, called, now += ticks);
    Totals& totals = made[(in_region ? "region/" : "") + std::string(called.text)];
    totals = {totals.calls + 1, totals.ticks + ticks};
  }

  void cross_region_edge() {
    merger.settle(writer);
    in_region = !in_region;
    in_region ? writer.begin(region, ++now) : writer.end(region, ++now);
  }

  void drain() { ASSERT_TRUE(reader.read(reader.published(), now, *this)); }
  void finish() {
    drain();
    reader.read_last_batch(now, *this);
  }

  void name(NameKind /*kind*/, std::string_view text) { names.emplace_back(text); }
  void span(const Span& /*span*/) {}
  void fact(Fact /*fact*/, std::uint64_t /*value*/) {}
  void warning(std::string_view /*payload*/) {}
  void event(Tag tag, std::uint32_t subject, std::uint64_t ticks) {
    ++events;
    if (tag == Tag::more_calls) {
      more = subject;
    } else if (tag == Tag::begin) {
      open.emplace_back((open.empty() ? "" : open.back().first + "/") + names.at(subject), ticks);
    } else {
      Totals& totals = read[open.back().first];
      totals = {totals.calls + 1 + std::exchange(more, 0), totals.ticks + ticks - open.back().second};
      open.pop_back();
    }
  }

  RingHeader header{};
  std::vector<std::uint64_t> words = std::vector<std::uint64_t>(4096);
  RingView view{&header, words.data(), words.size()};
  RingWriter writer{view};
  RingReader reader{view, 0};
  CallMerger merger{slice};
  RingName region{"region"};
  RingName poll{"poll"};
  std::uint64_t now = 0;
  bool in_region = false;
  std::map<std::string, Totals> made;

  std::vector<std::string> names;
  std::vector<std::pair<std::string, std::uint64_t>> open;
  std::map<std::string, Totals> read;
  std::uint64_t more = 0;
  std::uint64_t events = 0;
};

TEST_F(Calls, KeepTheirCountsTimesAndRegionsInAnyMix) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test is to be repeatable.
  const std::string letters = "abcdefghijklmnopqrstuvwxyz";
  std::vector<RingName> called;
  for (const char& letter : letters) called.push_back({{&letter, 1}});
  constexpr int count = 100'000;
  for (int step = 0; step < count; ++step) {
    call(called[random() % (step % 10'000 < 500 ? called.size() : 3)],
         random() % 2000 == 0 ? 3 * slice : random() % 20);
    if (random() % 3000 == 0) cross_region_edge();
    if (step % 500 == 0) drain();
  }
  finish();
  read.erase("region");
  EXPECT_EQ(read, made);
  EXPECT_EQ(header.dropped_events, 0U);
  EXPECT_LT(events, count / 4);
}

TEST_F(Calls, BelowAFloodAreWrittenOneByOne) {
  for (int step = 0; step < 1000; ++step) call(poll, slice / CallMerger::flood);
  drain();
  EXPECT_EQ(events, 2000U);
}

TEST_F(Calls, ThatAreOpenWhenTheThreadDiesAreFoundWithTheirStart) {
  for (int step = 0; step < 200; ++step) call(poll, 1);
  merger.begin(writer, poll, ++now);
  finish();
  EXPECT_EQ(read, made);
  EXPECT_THAT(open, testing::ElementsAre(testing::Pair("poll", now)));
}

TEST_F(Calls, EncloseTheRegionsOfTheirCallbacks) {
  for (int step = 0; step < 200; ++step) call(poll, 1);
  merger.begin(writer, poll, ++now);
  cross_region_edge();
  cross_region_edge();
  merger.end(writer, poll, ++now);
  finish();
  EXPECT_EQ(read["poll"], (Totals{201, 203}));
  EXPECT_EQ(read["poll/region"], (Totals{1, 1}));
}

TEST_F(Calls, ThatFindTheRingFullAreCountedAsDropped) {
  constexpr std::uint64_t count = 300'000;
  for (std::uint64_t step = 0; step < count; ++step) call(poll, 100);
  finish();
  EXPECT_GT(header.dropped_events, 0U);
  EXPECT_EQ(2 * read["poll"].calls + header.dropped_events, 2 * count);
}

TEST_F(Calls, InAnOverwrittenBatchAreNotBelieved) {
  for (int step = 0; step < 200; ++step) call(poll, 1);
  header.batch.sums[0].name = 99;
  header.batch.used = UINT32_MAX;
  finish();
  EXPECT_EQ(read["poll"].calls, CallMerger::flood);
}

}  // namespace
}  // namespace wattline::wire
