#include "probe/memory/mpit/handles.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <utility>

#include "probe/memory/mpit/variables.hpp"
#include "probe/memory/spin_lock.hpp"

namespace wattline::probe::memory::mpit {
namespace {

/// Outside the heap, and without a page until it is used. An item whose session is zero is free.
template <typename Item>
class Pool {
 public:
  std::span<Item> used() { return {items_.data(), used_}; }

  Item* add(const Item& item) {
    Item* place = find(0);
    if (place == nullptr && used_ < items_.size()) place = &items_[used_++];
    if (place != nullptr) *place = item;
    return place;
  }
  Item* find(Word session) {
    const auto found = std::ranges::find(used(), session, &Item::session);
    return found != used().end() ? &*found : nullptr;
  }
  /// Null for an address outside the pool.
  Item* at(Word address) {
    const Word position = (address - reinterpret_cast<Word>(items_.data())) / sizeof(Item);
    return position < items_.size() ? &items_[position] : nullptr;
  }

 private:
  std::array<Item, 16384> items_{};
  std::size_t used_ = 0;
};

struct Session {
  Word session = 0;
};

struct Handle {
  Word session = 0;
  const Variable* variable = nullptr;
  bool is_running = false;
  /// A counter's value while it is stopped; else what to add to the variable's.
  unsigned long long offset = 0;

  bool counts() const { return variable->kind == Variable::Kind::counter; }
  unsigned long long value() const { return offset + (is_running ? variable->value() : 0); }
  /// Gives the value that it had.
  unsigned long long exchange(unsigned long long wanted) {
    const unsigned long long running = is_running ? variable->value() : 0;
    return std::exchange(offset, wanted - running) + running;
  }
  void run(bool wanted) {
    if (wanted != is_running) offset += wanted ? -variable->value() : variable->value();
    is_running = wanted;
  }
};

constinit SpinLock lock;
constinit Pool<Session> sessions;
constinit Pool<Handle> handles;

bool is_open(Word session) {
  return session != 0 && sessions.find(session) != nullptr;
}

/// Gives the status of `for_own(handle)` or `for_library()`, by whose the handle is.
template <typename ForOwn, typename ForLibrary>
int with_handle(const Host& host, Word session, Word handle, ForOwn for_own, ForLibrary for_library) {
  if (session == 0) return host.error.invalid_session;
  if (handle == 0 || handle == host.all_handles) return host.error.invalid_handle;
  Handle* own = handles.at(handle);
  if (own == nullptr) return for_library();
  const SpinLock::Guard guard(lock);
  if (!is_open(session)) return host.error.invalid_session;
  return own->session == session ? for_own(*own) : host.error.invalid_handle;
}

/// Applies `change` to one counter, or to all of the session's. Other variables give `refusal` when named.
template <typename Change>
int change_counters(const Host& host, Function next, Word session, Word handle, int refusal, Change change) {
  if (handle != host.all_handles) {
    const auto for_own = [&](Handle& own) {
      if (own.counts()) change(own);
      return own.counts() ? success : refusal;
    };
    return with_handle(host, session, handle, for_own, [&] { return next(session, handle); });
  }
  {
    const SpinLock::Guard guard(lock);
    if (!is_open(session)) return host.error.invalid_session;
    for (Handle& own : handles.used()) {
      if (own.session == session && own.counts()) change(own);
    }
  }
  return next(session, handle);
}

int give(const Host& host, void* place, unsigned long long value) {
  if (place == nullptr) return host.error.invalid;
  std::memcpy(place, &value, sizeof(value));
  return success;
}

}  // namespace

void forget_sessions() {
  const SpinLock::Guard guard(lock);
  std::ranges::fill(sessions.used(), Session{});
  std::ranges::fill(handles.used(), Handle{});
}

int pvar_session_create(const Host& host, Function next, Word* session) {
  if (session == nullptr) return host.error.invalid;
  if (const int status = next(session); status != success) return status;
  if (const SpinLock::Guard guard(lock); sessions.add({*session}) != nullptr) return success;
  host["PMPI_T_pvar_session_free"](session);
  return host.error.out_of_sessions;
}

int pvar_session_free(const Host& host, Function next, Word* session) {
  if (session == nullptr) return host.error.invalid;
  if (*session == 0) return host.error.invalid_session;
  {
    // First, since another thread's new session may get the same address.
    const SpinLock::Guard guard(lock);
    if (Session* known = sessions.find(*session)) *known = {};
    while (Handle* own = handles.find(*session)) *own = {};
  }
  return next(session);
}

int pvar_handle_alloc(const Host& host, Function next, Word session, int index, void* object, Word* handle,
                      int* count) {
  if (session == 0) return host.error.invalid_session;
  const auto [variable, in_library] = resolve_index(host, index);
  if (in_library >= 0) return next(session, in_library, object, handle, count);
  if (variable == nullptr) return host.error.invalid_index;
  if (handle == nullptr || count == nullptr) return host.error.invalid;
  const SpinLock::Guard guard(lock);
  if (!is_open(session)) return host.error.invalid_session;
  const Handle* own = handles.add({session, variable, variable->kind != Variable::Kind::counter});
  if (own == nullptr) return host.error.out_of_handles;
  *handle = reinterpret_cast<Word>(own);
  *count = 1;
  return success;
}

int pvar_handle_free(const Host& host, Function next, Word session, Word* handle) {
  if (handle == nullptr) return host.error.invalid;
  const auto for_own = [&](Handle& own) {
    own = {};
    *handle = 0;
    return success;
  };
  return with_handle(host, session, *handle, for_own, [&] { return next(session, handle); });
}

int pvar_start(const Host& host, Function next, Word session, Word handle) {
  return change_counters(host, next, session, handle, host.error.no_start_stop,
                         [](Handle& own) { own.run(true); });
}

int pvar_stop(const Host& host, Function next, Word session, Word handle) {
  return change_counters(host, next, session, handle, host.error.no_start_stop,
                         [](Handle& own) { own.run(false); });
}

int pvar_reset(const Host& host, Function next, Word session, Word handle) {
  return change_counters(host, next, session, handle, host.error.no_write,
                         [](Handle& own) { own.exchange(0); });
}

int pvar_read(const Host& host, Function next, Word session, Word handle, void* value) {
  const auto for_own = [&](const Handle& own) { return give(host, value, own.value()); };
  return with_handle(host, session, handle, for_own, [&] { return next(session, handle, value); });
}

int pvar_readreset(const Host& host, Function next, Word session, Word handle, void* value) {
  const auto for_own = [&](Handle& own) {
    if (!own.counts()) return host.error.no_write;
    return value != nullptr ? give(host, value, own.exchange(0)) : host.error.invalid;
  };
  return with_handle(host, session, handle, for_own, [&] { return next(session, handle, value); });
}

int pvar_write(const Host& host, Function next, Word session, Word handle, const void* value) {
  const auto for_own = [&](Handle& own) {
    if (!own.counts()) return host.error.no_write;
    if (value == nullptr) return host.error.invalid;
    unsigned long long wanted = 0;
    std::memcpy(&wanted, value, sizeof(wanted));
    own.exchange(wanted);
    return success;
  };
  return with_handle(host, session, handle, for_own, [&] { return next(session, handle, value); });
}

}  // namespace wattline::probe::memory::mpit
