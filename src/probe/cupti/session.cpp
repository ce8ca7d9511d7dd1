// Starts tracing when the driver starts, flushes on a timer, and ends with the process.

#include "probe/cupti/session.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "probe/cupti/activity.hpp"
#include "probe/cupti/devices.hpp"
#include "probe/cupti/launches.hpp"
#include "probe/cupti/library.hpp"
#include "probe/services.hpp"
#include "probe/undisturbed.hpp"

namespace wattline::cupti {
namespace {

using probe::services;

Api api{};
Subscriber subscriber = nullptr;
/// The process that holds CUPTI, which a forked child is not; zero for none.
std::atomic<pid_t> holder = 0;
/// Keeps the timer out of CUPTI once the session has ended.
pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
bool tracing = false;

void give_up(const char* reason, const char* detail, const char* remedy) {
  std::array<char, 800> message{};
  std::snprintf(message.data(), message.size(), "CUDA kernels are absent, because %s%.300s; %s", reason,
                detail, remedy);
  services()->warn("kernels-untraced", message.data());
  services()->tell(wire::Fact::kernels_traced, 0);
}

constexpr const char* choose_cupti =
    "set WATTLINE_CUPTI to a libcupti.so from CUDA 11.6 to 13 that the driver supports";

void give_up_for(Result result) {
  if (result == already_subscribed) {
    return give_up("another tool holds CUPTI, such as Nsight, cuda-gdb or torch.profiler", "",
                   "run without it to get joules per kernel");
  }
  const char* text = nullptr;
  api.result_text(result, &text);
  std::array<char, 128> error{};
  std::snprintf(error.data(), error.size(), "%u %.100s", result, text != nullptr ? text : "(no name)");
  give_up("CUPTI failed with error ", error.data(), choose_cupti);
}

bool load_cupti() {
  void* library = open_cupti();
  const char* missing = library != nullptr ? bind(library, api) : nullptr;
  ::dlerror();
  std::uint32_t version = 0;
  if (library == nullptr) {
    give_up("no CUPTI library was found", "", choose_cupti);
  } else if (missing != nullptr) {
    give_up("this version of CUPTI lacks ", missing, choose_cupti);
  } else if (const Result result = api.version(&version); result != success) {
    give_up_for(result);
  } else if (version >= first_unknown_version) {
    std::array<char, 16> number{};
    std::snprintf(number.data(), number.size(), "%u", version);
    give_up("this wattline does not know the records of CUPTI version ", number.data(), choose_cupti);
  } else {
    return true;
  }
  return false;
}

/// Follows the window that is traced. False if CUPTI refuses.
bool trace_as_wanted() {
  const bool wanted = services()->wanted(wire::NameKind::kernel);
  if (wanted == tracing) return true;
  tracing = wanted;
  if (const Result result = switch_activity(wanted); result != success && wanted) {
    give_up_for(result);
    return false;
  }
  if (!watch_launches(api, subscriber, wanted) && wanted) {
    services()->warn("launches-untraced",
                     "CUPTI would not report launches, so regions lack the energy of their kernels");
  }
  return true;
}

/// CUPTI's own timer hands over full buffers only, and a killed program runs no exit handler.
void* flush_on_timer(void* /*unused*/) {
  ::pthread_setname_np(::pthread_self(), "wattline-cupti");
  while (holds_cupti()) {
    const timespec period{0, 200'000'000};
    ::nanosleep(&period, nullptr);
    if (has_seen_launches()) learn_devices();
    ::pthread_mutex_lock(&mutex);
    if (holds_cupti() && !trace_as_wanted()) holder = 0;
    if (holds_cupti()) api.flush(0);
    ::pthread_mutex_unlock(&mutex);
  }
  return nullptr;
}

/// False if the session had ended already.
bool end_session() {
  if (!holds_cupti()) return false;
  const probe::Undisturbed undisturbed;
  ::pthread_mutex_lock(&mutex);
  const bool held = holder.exchange(0) != 0;
  if (held) api.flush(flush_forced);
  ::pthread_mutex_unlock(&mutex);
  return held;
}

void on_process_exit() {
  if (end_session() && has_seen_launches() && !has_received_work()) {
    give_up("CUPTI reported launches but none of their work", "", choose_cupti);
  }
}

void start_session() {
  const probe::Undisturbed undisturbed;
  if (services() == nullptr || !load_cupti()) return;
  // Subscribing first is how CUPTI's users find out about each other.
  if (const Result result = subscribe(api, subscriber); result != success) return give_up_for(result);
  const Result result = receive_activity(api);
  if (result != success) give_up_for(result);
  if (result != success || !trace_as_wanted()) {
    api.unsubscribe(subscriber);
    return;
  }
  services()->tell(wire::Fact::kernels_traced, 1);
  holder = ::getpid();
  std::atexit(on_process_exit);
  // It inherits this thread's mask, in which every signal is now blocked.
  pthread_t timer{};
  if (::pthread_create(&timer, nullptr, flush_on_timer, nullptr) == 0) ::pthread_detach(timer);
}

}  // namespace

bool holds_cupti() {
  return holder == ::getpid();
}

void give_way() {
  if (!end_session()) return;
  switch_activity(false);
  watch_launches(api, subscriber, false);
  api.unsubscribe(subscriber);
  give_up("the program's own profiler took CUPTI from some point on", "",
          "run without it to get all of them");
}

// NOLINTNEXTLINE(readability-identifier-naming): the driver looks for this name.
extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  static pthread_once_t started = PTHREAD_ONCE_INIT;
  ::pthread_once(&started, start_session);
  return 1;
}

}  // namespace wattline::cupti
