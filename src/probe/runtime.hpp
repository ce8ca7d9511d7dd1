// What every probe shares: the on/off switch, and each thread's ring and names.
#pragma once

#include <pthread.h>

#include <atomic>

#include "probe/name_table.hpp"
#include "wire/ring_writer.hpp"

namespace wattline::probe {

enum class Mode { undecided, off, on };

struct ThreadState {
  /// Zero, as after fork, is `fresh`.
  enum class Status { fresh, ready, busy, ringless };

  std::atomic<Status> status = Status::fresh;
  wire::TickSource tick_source = wire::TickSource::monotonic;
  wire::RingWriter writer;
  NameTable names;
};

extern std::atomic<Mode> mode;
/// A key, not thread_local, which can make dlopen fail or call malloc.
extern pthread_key_t thread_key;

/// The slow way to the calling thread's state. Gives null, and counts the event, where it cannot be recorded.
ThreadState* prepare_thread();

inline bool switched_off() {
  return mode.load(std::memory_order_relaxed) == Mode::off;
}

/// Appends a begin or an end to the calling thread's ring. `Text` is what `NameTable::find` takes.
template <wire::Tag Edge, typename Text>
[[gnu::noinline]] void record_event(Text text) {
  using Status = ThreadState::Status;
  const bool on = mode.load(std::memory_order_acquire) == Mode::on;
  auto* thread = static_cast<ThreadState*>(on ? ::pthread_getspecific(thread_key) : nullptr);
  if (thread == nullptr || thread->status.load(std::memory_order_relaxed) != Status::ready) [[unlikely]] {
    thread = prepare_thread();
    if (thread == nullptr) return;
  }
  // A signal handler that marks a region now finds the thread busy.
  thread->status.store(Status::busy, std::memory_order_relaxed);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  wire::RingName* name = thread->names.find(text);
  if (name == nullptr) {
    thread->writer.count_drop();
  } else if constexpr (Edge == wire::Tag::begin) {
    thread->writer.begin(*name, wire::read_ticks(thread->tick_source));
  } else {
    thread->writer.end(*name, wire::read_ticks(thread->tick_source));
  }
  std::atomic_signal_fence(std::memory_order_seq_cst);
  thread->status.store(Status::ready, std::memory_order_relaxed);
}

}  // namespace wattline::probe
