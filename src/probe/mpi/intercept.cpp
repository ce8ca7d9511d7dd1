#include "probe/mpi/intercept.hpp"

#include "probe/mpi/warnings.hpp"

namespace wattline::probe::mpi {
namespace {

/// A thread's outermost call. An error handler may leave it by longjmp or by an exception, which no code of
/// ours sees. So it is known by a mark in its frame.
struct OpenCall {
  const volatile Word* mark = nullptr;
  const char* row = nullptr;

  static Word value_at(const volatile Word* place) { return ~reinterpret_cast<Word>(place); }

  /// `frame` is an address near the top of a later wrapper's frame. Stacks grow down.
  bool encloses(const Word* frame) const {
    return reinterpret_cast<Word>(frame) <= reinterpret_cast<Word>(mark) && *mark == value_at(mark);
  }
};

// The library is preloaded, so it has room in the static TLS block, where no access calls malloc.
[[gnu::tls_model("initial-exec")]] constinit thread_local OpenCall open_call;

[[gnu::always_inline]] inline Word forward(void* function, const Word* w, std::size_t count) {
  using W = Word;
  if (count == passed_words<8>) {
    return reinterpret_cast<W (*)(W, W, W, W, W, W, W, W)>(function)(w[0], w[1], w[2], w[3], w[4], w[5], w[6],
                                                                     w[7]);
  }
  return reinterpret_cast<W (*)(W, W, W, W, W, W, W, W, W, W, W, W, W, W)>(function)(
      w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13]);
}

[[gnu::always_inline]] inline Word record(const Binding& binding, const char* row, const Word* words,
                                          std::size_t count, const void* caller) {
  const Services& recorder = *binding.recorder;
  if (open_call.mark != nullptr) [[unlikely]] {
    if (open_call.encloses(words + count)) return forward(binding.next, words, count);
    if (open_call.row != nullptr) {
      recorder.end(wire::NameKind::mpi, open_call.row);
      warn_of_abandoned_call(open_call.row);
    }
  }
  volatile Word mark = 0;
  mark = OpenCall::value_at(&mark);
  open_call = {&mark, row};
  if (binding.observer != nullptr) binding.observer->enter(row, caller);
  recorder.begin(wire::NameKind::mpi, row);
  if (binding.role == Role::aborts) [[unlikely]] {
    // It never returns, and would be reported as a call that lacks its end.
    recorder.end(wire::NameKind::mpi, row);
    open_call.row = nullptr;
  }
  const Word result = forward(binding.next, words, count);
  // A user-level thread that ran in between has ended the call already.
  if (open_call.mark == &mark) [[likely]] {
    if (open_call.row != nullptr) recorder.end(wire::NameKind::mpi, row);
    if (binding.observer != nullptr) binding.observer->leave();
    open_call = {};
  }
  return result;
}

[[gnu::always_inline]] inline Word call(const Binding& binding, const char* row, const Word* words,
                                        std::size_t count, const void* caller) {
  // The library's progress threads call it too.
  if (binding.recorder == nullptr || binding.library.holds(caller))
    return forward(binding.next, words, count);
  const Word result = record(binding, row, words, count, caller);
  if (binding.role == Role::starts_world) [[unlikely]] {
    binding.library.tell_world_rank();
  } else if (binding.role == Role::starts_session && static_cast<int>(result) == 0) [[unlikely]] {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the argument is a pointer.
    binding.library.tell_session_rank(reinterpret_cast<const void*>(words[2]));
  }
  return result;
}

[[gnu::noinline]] Word bind_and_call(Bindings& bindings, const char* symbol, const char* row,
                                     const Word* words, std::size_t count, const void* caller) {
  const Binding binding = bind(bindings, symbol, row, caller);
  if (binding.next == nullptr) {
    warn_of_missing_function(symbol);
    constexpr Word failure = 16;  // MPI_ERR_OTHER or MPI_ERR_INTERN, by the ABI.
    return failure;
  }
  // MPI may have been started by a way that has no wrapper.
  if (binding.recorder != nullptr && open_call.mark == nullptr && !binding.library.holds(caller))
    binding.library.tell_world_rank();
  return call(binding, row, words, count, caller);
}

}  // namespace

Word intercept(Bindings& bindings, const char* symbol, const char* row, const Word* words, std::size_t count,
               const void* caller) {
  const Binding* binding = binding_for(bindings, caller);
  return binding != nullptr ? call(*binding, row, words, count, caller)
                            : bind_and_call(bindings, symbol, row, words, count, caller);
}

void* untraced_definition(Bindings& bindings, const char* symbol, const char* row, const void* caller) {
  const auto untraced = [](const Binding& binding) {
    return binding.recorder == nullptr ? binding.next : nullptr;
  };
  const Binding* binding = binding_for(bindings, caller);
  return binding != nullptr ? untraced(*binding) : untraced(bind(bindings, symbol, row, caller));
}

}  // namespace wattline::probe::mpi
