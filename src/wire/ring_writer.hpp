#pragma once

#include <algorithm>
#include <cstring>
#include <string_view>

#include "wire/folder.hpp"
#include "wire/record.hpp"

namespace wattline::wire {

/// A name, and what one ring's writer has done with it.
struct RingName {
  std::string_view text;  ///< At most `max_payload_bytes`.
  NameKind kind = NameKind::region;
  bool announced = false;
  std::uint32_t number = 0;
  std::uint64_t open_written = 0;  ///< Begins in the ring that await their end.
  std::uint64_t open_dropped = 0;  ///< Dropped begins that await theirs. They lie inside the written ones.
};

/// The producing end of a ring, for one thread. It never waits. What does not fit is dropped and counted, in
/// whole pairs: half a pair would give a region the wrong time.
class RingWriter {
 public:
  RingWriter() = default;
  explicit RingWriter(RingView ring)
      : ring_(ring), limit_(ring.capacity), last_ticks_(ring.header->start_ticks) {}

  void begin(RingName& name, std::uint64_t ticks) {
    if (name.open_dropped == 0 && prepare(name, 2 * event_words)) {
      ++name.open_written;
      ++open_;
      put_event(Tag::begin, name, ticks);
    } else {
      ++name.open_dropped;
      count_drop();
    }
  }

  void end(RingName& name, std::uint64_t ticks) {
    if (name.open_dropped > 0) {
      --name.open_dropped;
      count_drop();
      return;
    }
    if (name.open_written > 0) {
      --name.open_written;
      --open_;
    }
    if (prepare(name, event_words)) {
      put_event(Tag::end, name, ticks);
    } else {
      count_drop();
    }
  }

  /// Safe in a signal handler that has interrupted `begin` or `end`.
  void count_drop() const { ring_.header->dropped_events.fetch_add(1, std::memory_order_relaxed); }

  void close(std::uint64_t ticks) const { ring_.header->end_ticks.store(ticks, std::memory_order_release); }

  const RingView& ring() const { return ring_; }
  std::uint64_t written() const { return written_; }

 private:
  /// An event may need a time step ahead of it.
  static constexpr std::size_t event_words = 2;

  /// Whether `words` fit, after announcing the name if it is new.
  bool prepare(RingName& name, std::size_t words) {
    if (name.announced) [[likely]] {
      return has_room(words);
    }
    if (names_ == max_names || !has_room(words + 1 + words_for(name.text.size()))) return false;
    announce(name);
    return true;
  }

  bool has_room(std::size_t words) {
    // Room for the ends of open regions. It is capped, or begins that never end would fill the ring for good.
    const std::uint64_t kept = std::min<std::uint64_t>(open_ * event_words, ring_.capacity / 8);
    const std::uint64_t needed = written_ + words + kept;
    if (needed > limit_) limit_ = ring_.header->consumed.load(std::memory_order_acquire) + ring_.capacity;
    return needed <= limit_;
  }

  void announce(RingName& name) {
    const std::size_t bytes = name.text.size();
    ring_.at(written_++) = long_record_word(LongType::name, static_cast<std::uint64_t>(name.kind), bytes);
    for (std::size_t done = 0; done < bytes; done += 8) {
      std::uint64_t word = 0;
      std::memcpy(&word, name.text.data() + done, std::min<std::size_t>(8, bytes - done));
      ring_.at(written_++) = word;
    }
    name.number = names_++;
    name.announced = true;
  }

  void put_event(Tag tag, const RingName& name, std::uint64_t ticks) {
    // The counter is read without a fence, so it can seem to step back by a few ticks.
    std::uint64_t step = ticks > last_ticks_ ? ticks - last_ticks_ : 0;
    last_ticks_ += step;
    if (step > max_event_step) [[unlikely]] {
      ring_.at(written_++) = time_step_word(step);
      step = 0;
    }
    ring_.at(written_++) = event_word(tag, name.number, step);
    ring_.header->written.store(written_, std::memory_order_release);
  }

  RingView ring_;
  std::uint64_t written_ = 0;
  std::uint64_t limit_ = 0;  ///< How far there was room when last checked; saves reading the reader's line.
  std::uint64_t last_ticks_ = 0;
  std::uint64_t open_ = 0;
  std::uint32_t names_ = 0;
};

}  // namespace wattline::wire
