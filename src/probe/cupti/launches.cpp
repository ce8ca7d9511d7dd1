#include "probe/cupti/launches.hpp"

#include <pthread.h>

#include <atomic>
#include <initializer_list>
#include <string_view>

#include "probe/autograd.hpp"
#include "probe/services.hpp"

namespace wattline::cupti {
namespace {

pthread_key_t thread_is_known;
std::atomic<bool> seen_launches = false;

void greet_thread() {
  ::pthread_setspecific(thread_is_known, &thread_is_known);
  seen_launches = true;
  probe::note_if_autograd_thread();
}

void on_call(void* /*user*/, Domain domain, std::uint32_t /*call*/, const void* data) {
  if (domain != driver_domain && domain != runtime_domain) return;
  const auto* call = static_cast<const CallData*>(data);
  if (call->site != call_entry) return;
  if (::pthread_getspecific(thread_is_known) == nullptr) greet_thread();
  probe::services()->note_launch(call->correlation);
}

/// By name, since each release numbers new variants of these calls.
bool queues_work(std::string_view call) {
  call.remove_prefix(call.starts_with("cuda") ? 4 : (call.starts_with("cu") ? 2 : 0));
  if (call.starts_with("LaunchHostFunc")) return false;
  return call.starts_with("Launch") || call.starts_with("GraphLaunch") || call.starts_with("Memcpy") ||
         call.starts_with("Memset");
}

}  // namespace

Result subscribe(const Api& api, Subscriber& subscriber) {
  if (::pthread_key_create(&thread_is_known, nullptr) != 0) return not_initialized;
  return api.subscribe(&subscriber, on_call, nullptr);
}

bool watch_launches(const Api& api, Subscriber subscriber, bool on) {
  constexpr std::uint32_t beyond_all_calls = 2048;
  bool any = false;
  for (const Domain domain : {driver_domain, runtime_domain}) {
    for (std::uint32_t call = 1; call < beyond_all_calls; ++call) {
      const char* name = nullptr;
      if (api.call_name(domain, call, &name) != success || name == nullptr || !queues_work(name)) continue;
      any = api.watch_call(on ? 1 : 0, subscriber, domain, call) == success || any;
    }
  }
  return any;
}

bool has_seen_launches() {
  return seen_launches;
}

}  // namespace wattline::cupti
