#include "store/event_blocks.hpp"

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

#include "store/bytes.hpp"

namespace wattline {
namespace {

constexpr unsigned type_bits = 3;
constexpr std::uint64_t type_mask = (1U << type_bits) - 1;

/// Decodes one block, an event at a time.
class BlockCursor {
 public:
  BlockCursor(std::shared_ptr<const std::string> payload, ByteReader& header, const ClockMap& clock)
      : payload_(std::move(payload)),
        clock_(&clock),
        lane_(header.varint()),
        ticks_(header.delta(0)),
        steps_(header.text()),
        subjects_(header.text()) {}

  std::uint64_t lane() const { return lane_; }

  /// Moves to the next event and gives its time; false at the end of the block.
  bool advance(Nanos& time) {
    if (steps_.at_end()) return false;
    ticks_ = static_cast<std::int64_t>(static_cast<std::uint64_t>(ticks_) + steps_.varint());
    if (ticks_ >= piece_.until) piece_ = clock_->piece_at(ticks_);
    time = piece_.time_of(ticks_);
    return true;
  }

  /// The type and subject of the current event. Call it once for each.
  std::uint64_t take_code() { return subjects_.varint(); }

 private:
  std::shared_ptr<const std::string> payload_;
  const ClockMap* clock_;
  // The next four are initialised in the order in which they are stored.
  std::uint64_t lane_;
  std::int64_t ticks_;
  ByteReader steps_;
  ByteReader subjects_;
  ClockMap::Piece piece_;
};

struct OpenBlock {
  Nanos time = 0;
  std::uint64_t file_order = 0;  ///< Keeps a lane's simultaneous events in their own order.
  std::unique_ptr<BlockCursor> cursor;
};

/// Without branches, as the order of threads' events cannot be predicted.
bool comes_after(const OpenBlock& a, const OpenBlock& b) {
  return a.time + static_cast<Nanos>(a.file_order > b.file_order) > b.time;
}

class Merger {
 public:
  Merger(const StoredEventIndex& index, const EventSink& sink) : index_(index), sink_(sink), batch_(4096) {}

  void open(const ChunkLocation& chunk, std::uint64_t chunk_number, std::string payload) {
    const auto shared = std::make_shared<const std::string>(std::move(payload));
    const ClockMap& clock = index_.clocks.at(chunk.label.clock);
    std::uint64_t file_order = chunk_number << 32U;
    for (ByteReader bytes(*shared); !bytes.at_end();) {
      OpenBlock block{0, file_order++, std::make_unique<BlockCursor>(shared, bytes, clock)};
      if (block.cursor->lane() >= index_.lane_count || !block.cursor->advance(block.time)) continue;
      waiting_.push_back(std::move(block));
      std::ranges::push_heap(waiting_, comes_after);
    }
  }

  void emit_before(Nanos limit) {
    while (!waiting_.empty() && waiting_.front().time < limit) {
      emit_running_before(waiting_.front().time);
      std::ranges::pop_heap(waiting_, comes_after);
      running_.push_back(std::move(waiting_.back()));
      waiting_.pop_back();
      std::ranges::push_heap(running_, comes_after);
    }
    emit_running_before(limit);
  }

  void flush() {
    sink_(std::span(batch_).first(filled_));
    filled_ = 0;
  }

 private:
  void emit_running_before(Nanos limit) {
    while (!running_.empty() && running_.front().time < limit) {
      OpenBlock first = std::move(running_.front());
      emit(first.time, first.cursor->lane(), first.cursor->take_code());
      if (!first.cursor->advance(first.time)) {
        first = std::move(running_.back());
        running_.pop_back();
        if (running_.empty()) return;
      }
      refill_front(std::move(first));
    }
  }

  void emit(Nanos time, std::uint64_t lane, std::uint64_t code) {
    const auto type = static_cast<EventType>(code & type_mask);
    const auto subject = static_cast<std::uint32_t>(code >> type_bits);
    if (type > EventType::launched_by || (type <= EventType::end && subject >= index_.activity_count)) return;
    now_ = std::max(now_, time);
    batch_[filled_++] = {now_, static_cast<LaneIndex>(lane), subject, type};
    if (filled_ == batch_.size()) flush();
  }

  /// Fills the hole at the front of the heap: half the work of a pop and a push.
  void refill_front(OpenBlock block) {
    const std::size_t size = running_.size();
    std::size_t hole = 0;
    for (std::size_t child = 1; child < size; child = 2 * hole + 1) {
      if (child + 1 < size)
        child += static_cast<std::size_t>(comes_after(running_[child], running_[child + 1]));
      if (!comes_after(block, running_[child])) break;
      running_[hole] = std::move(running_[child]);
      hole = child;
    }
    running_[hole] = std::move(block);
  }

  const StoredEventIndex& index_;
  const EventSink& sink_;
  // Two heaps keep the one that every event passes through as small as the number of busy lanes.
  std::vector<OpenBlock> waiting_;
  std::vector<OpenBlock> running_;
  std::vector<Event> batch_;
  std::size_t filled_ = 0;
  Nanos now_ = std::numeric_limits<Nanos>::min();
};

class StoredEvents final : public EventSource {
 public:
  StoredEvents(std::shared_ptr<const ChunkFile> file, StoredEventIndex index)
      : file_(std::move(file)), index_(std::move(index)) {
    for (std::size_t number = 0; number < index_.chunks.size(); ++number) {
      const ChunkLabel& label = index_.chunks[number].label;
      by_time_.emplace_back(index_.clocks.at(label.clock).piece_at(label.earliest).time_of(label.earliest),
                            number);
    }
    std::ranges::sort(by_time_);
  }

  void replay(const EventSink& sink) const override {
    Merger merger(index_, sink);
    for (const auto& [earliest, number] : by_time_) {
      merger.emit_before(earliest);
      merger.open(index_.chunks[number], number, file_->payload(index_.chunks[number]));
    }
    merger.emit_before(std::numeric_limits<Nanos>::max());
    merger.flush();
  }

 private:
  std::shared_ptr<const ChunkFile> file_;
  StoredEventIndex index_;
  std::vector<std::pair<Nanos, std::size_t>> by_time_;
};

}  // namespace

void put_event_block(std::string& payload, LaneIndex lane, std::span<const RawEvent> events,
                     std::int64_t& latest) {
  // Apart, the repetitive subjects compress to almost nothing.
  std::string steps;
  std::string subjects;
  latest = std::max(latest, events.front().ticks);
  put_varint(payload, lane);
  put_delta(payload, latest, 0);
  for (const RawEvent& event : events) {
    const std::int64_t ticks = std::max(latest, event.ticks);
    put_varint(steps, static_cast<std::uint64_t>(ticks) - static_cast<std::uint64_t>(latest));
    put_varint(subjects, (std::uint64_t{event.subject} << type_bits) |
                             (static_cast<std::uint64_t>(event.type) & type_mask));
    latest = ticks;
  }
  put_text(payload, steps);
  put_text(payload, subjects);
}

std::shared_ptr<const EventSource> stored_events(std::shared_ptr<const ChunkFile> file,
                                                 StoredEventIndex index) {
  return std::make_shared<StoredEvents>(std::move(file), std::move(index));
}

}  // namespace wattline
