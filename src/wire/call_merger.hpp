#pragma once

#include <atomic>
#include <cstdint>

#include "wire/ring_writer.hpp"

namespace wattline::wire {

/// Writes one thread's calls to a library, which may be polled millions of times a second. Time is cut into
/// slices. Once a slice has seen `flood` calls, further ones are summed by name until the rate falls. Counts
/// and times stay exact, and only the order within a slice is lost. A call that outlasts its slice is written
/// whole.
class CallMerger {
 public:
  static constexpr std::uint32_t flood = 50;

  CallMerger() = default;
  explicit CallMerger(std::uint64_t slice_ticks) : slice_ticks_(slice_ticks) {}

  void begin(RingWriter& writer, RingName& name, std::uint64_t ticks) {
    if (open_ != nullptr) [[unlikely]] {
      settle(writer);
    }
    if (ticks >= slice_end_) [[unlikely]] {
      start_slice(writer, ticks);
    }
    if (++calls_ > flood) flooded_ = true;
    if (flooded_ && name.announced && join(writer, name, ticks)) return;
    write_batch(writer);
    writer.begin(name, ticks);
  }

  void end(RingWriter& writer, RingName& name, std::uint64_t ticks) {
    if (open_ != &name || ticks >= slice_end_) {
      write_batch(writer);
      return writer.end(name, ticks);
    }
    CallBatch& batch = writer.ring().header->batch;
    const std::uint64_t since = batch.open_since;
    batch.open_since = 0;
    open_ = nullptr;
    ++open_sum_->calls;
    open_sum_->ticks += ticks > since ? ticks - since : 0;
  }

  /// Call it before anything else is written to the ring, which keeps the calls on their side of it.
  void settle(RingWriter& writer) {
    if (!merging_) [[likely]] {
      return;
    }
    write_batch(writer);
    calls_ = 0;
    flooded_ = false;
  }

  /// Whether a call is open that the ring does not show yet.
  bool has_open_call() const { return open_ != nullptr; }

 private:
  void start_slice(RingWriter& writer, std::uint64_t ticks) {
    write_batch(writer);
    flooded_ = calls_ > flood && ticks - slice_end_ < slice_ticks_;
    calls_ = 0;
    slice_end_ = ticks + slice_ticks_;
  }

  /// False if the batch has no room for another name.
  bool join(const RingWriter& writer, RingName& name, std::uint64_t ticks) {
    RingHeader& header = *writer.ring().header;
    CallBatch& batch = header.batch;
    if (!merging_) {
      batch.position = header.written.load(std::memory_order_relaxed);
      batch.start_ticks = ticks;
      merging_ = true;
    }
    std::uint32_t index = 0;
    while (index < used_ && batch.sums[index].name != name.number) ++index;
    if (index == used_) {
      if (used_ == batch.sums.size()) return false;
      batch.sums[index] = {.name = name.number, .calls = 0, .ticks = 0};
      in_this_order();
      batch.used = ++used_;
    }
    open_ = &name;
    open_sum_ = &batch.sums[index];
    batch.open_name = name.number;
    in_this_order();
    batch.open_since = ticks;
    return true;
  }

  void write_batch(RingWriter& writer) {
    if (!merging_) return;
    CallBatch& batch = writer.ring().header->batch;
    writer.add_batch(batch);
    if (open_ != nullptr) writer.begin(*open_, batch.open_since);
    batch.open_since = 0;
    batch.used = used_ = 0;
    in_this_order();
    open_ = nullptr;
    merging_ = false;
  }

  /// The process may be killed between any two stores.
  static void in_this_order() { std::atomic_signal_fence(std::memory_order_seq_cst); }

  std::uint64_t slice_ticks_ = 0;
  std::uint64_t slice_end_ = 0;
  std::uint32_t calls_ = 0;  ///< In this slice.
  std::uint32_t used_ = 0;
  bool flooded_ = false;
  bool merging_ = false;
  RingName* open_ = nullptr;  ///< A call that has begun in the batch.
  CallBatch::Sum* open_sum_ = nullptr;
};

}  // namespace wattline::wire
