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

  void end(RingName& name, std::uint64_t ticks, Tag tag = Tag::end) {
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
      put_event(tag, name, ticks);
    } else {
      count_drop();
    }
  }

  /// False if it was dropped, and so must not be stopped.
  bool start_range(RingName& name, std::uint32_t id, std::uint64_t ticks) {
    if (!prepare(name, 3 * event_words)) {
      count_drop();
      return false;
    }
    has_started_ranges_ = true;
    put_id(Tag::range_start, id, ticks);
    put_event(Tag::begin, name, ticks);
    return true;
  }

  /// For `launch` and `range_stop`.
  void mark(Tag tag, std::uint32_t id, std::uint64_t ticks) {
    if (!has_room(event_words)) return count_drop();
    put_id(tag, id, ticks);
    publish();
  }

  /// Writes the batch's finished calls, whose names have been announced.
  void add_batch(const CallBatch& batch) {
    if (!has_room(3 * event_words * batch.sums.size())) {
      return batch.replay([&](Tag tag, std::uint32_t count, std::uint64_t /*ticks*/) {
        count_drop(tag == Tag::more_calls ? 2 * std::uint64_t{count} : 1);
      });
    }
    batch.replay([&](Tag tag, std::uint32_t subject, std::uint64_t ticks) {
      if (tag == Tag::more_calls) return put_id(tag, subject, ticks);
      const std::uint64_t step = step_to(ticks, max_event_step);
      ring_.at(written_++) = event_word(tag, subject, step);
    });
    publish();
  }

  /// False, with nothing counted, if it does not fit. The span's name numbers are filled in.
  bool try_span(RingName& name, RingName& device, Span span) {
    constexpr std::size_t words = 1 + words_for(sizeof(Span));
    if (!prepare(device, words) || !prepare(name, words)) return false;
    span.name = name.number;
    span.device = device.number;
    return try_long_record(LongType::span, 0, {reinterpret_cast<const char*>(&span), sizeof(span)});
  }

  /// False, with nothing counted, if it does not fit.
  bool try_long_record(LongType type, std::uint16_t detail, std::string_view payload) {
    if (!has_room(1 + words_for(payload.size()))) return false;
    put_long_record(type, detail, payload);
    publish();
    return true;
  }

  /// Another thread may have stopped a range, so one that was ever started counts.
  bool may_have_open_regions() const { return open_ > 0 || has_started_ranges_; }

  /// Safe in a signal handler that has interrupted `begin` or `end`.
  void count_drop(std::uint64_t events = 1) const {
    ring_.header->dropped_events.fetch_add(events, std::memory_order_relaxed);
  }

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
    put_long_record(LongType::name, static_cast<std::uint16_t>(name.kind), name.text);
    name.number = names_++;
    name.announced = true;
  }

  void put_long_record(LongType type, std::uint16_t detail, std::string_view payload) {
    ring_.at(written_++) = long_record_word(type, detail, payload.size());
    for (std::size_t done = 0; done < payload.size(); done += 8) {
      std::uint64_t word = 0;
      std::memcpy(&word, payload.data() + done, std::min<std::size_t>(8, payload.size() - done));
      ring_.at(written_++) = word;
    }
  }

  /// The ticks since the record before, or zero after a time step for more than `longest`.
  std::uint64_t step_to(std::uint64_t ticks, std::uint64_t longest) {
    // The counter is read without a fence, so it can seem to step back by a few ticks.
    const std::uint64_t step = ticks > last_ticks_ ? ticks - last_ticks_ : 0;
    last_ticks_ += step;
    if (step <= longest) [[likely]] {
      return step;
    }
    ring_.at(written_++) = time_step_word(step);
    return 0;
  }

  void put_event(Tag tag, const RingName& name, std::uint64_t ticks) {
    const std::uint64_t step = step_to(ticks, max_event_step);
    ring_.at(written_++) = event_word(tag, name.number, step);
    publish();
  }

  void put_id(Tag tag, std::uint32_t id, std::uint64_t ticks) {
    const std::uint64_t step = step_to(ticks, max_id_step);
    ring_.at(written_++) = id_word(tag, id, step);
  }

  void publish() const { ring_.header->written.store(written_, std::memory_order_release); }

  RingView ring_;
  std::uint64_t written_ = 0;
  std::uint64_t limit_ = 0;  ///< How far there was room when last checked; saves reading the reader's line.
  std::uint64_t last_ticks_ = 0;
  std::uint64_t open_ = 0;
  std::uint32_t names_ = 0;
  bool has_started_ranges_ = false;
};

}  // namespace wattline::wire
