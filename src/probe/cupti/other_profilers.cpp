// The probe is preloaded as well as injected, to see a profiler inside the program reach for CUPTI. CUPTI
// serves one at a time, and torch.profiler then goes on without kernels. The calls themselves pass through.

#include <dlfcn.h>

#include <atomic>
#include <cstdio>

#include "probe/cupti/library.hpp"
#include "probe/cupti/session.hpp"
#include "probe/services.hpp"
#include "probe/undisturbed.hpp"

namespace wattline::cupti {
namespace {

bool is_ours(const void* address) {
  Dl_info own{};
  Dl_info other{};
  return ::dladdr(reinterpret_cast<const void*>(&is_ours), &own) != 0 && ::dladdr(address, &other) != 0 &&
         own.dli_fbase == other.dli_fbase;
}

void* symbol_in(const char* library_path, const char* name) {
  void* library = ::dlopen(library_path, RTLD_LAZY | RTLD_NOLOAD);
  void* symbol = library != nullptr ? ::dlsym(library, name) : nullptr;
  return symbol != nullptr && !is_ours(symbol) ? symbol : nullptr;
}

/// The caller's own dependencies come first: Python loads libraries where RTLD_NEXT does not look.
void* real_function(const char* name, const void* caller) {
  const probe::Undisturbed undisturbed;
  Dl_info info{};
  void* symbol = ::dladdr(caller, &info) != 0 ? symbol_in(info.dli_fname, name) : nullptr;
  if (symbol == nullptr) symbol = ::dlsym(RTLD_NEXT, name);
  if (symbol == nullptr) symbol = symbol_in(loaded_library("libcupti").data(), name);
  ::dlerror();
  return symbol;
}

template <typename... Arguments>
Result forward(const char* name, const void* caller, Arguments... arguments) {
  auto* function = reinterpret_cast<Result (*)(Arguments...)>(real_function(name, caller));
  return function != nullptr ? function(arguments...) : not_initialized;
}

Result explain_refusal(Result result) {
  static std::atomic<bool> told = false;
  if (result != already_subscribed || !holds_cupti() || told.exchange(true)) return result;
  constexpr const char* message =
      "the program's own profiler, such as torch.profiler, gets no kernels while wattline traces them; to "
      "keep its trace, record with --trace regions,mpi";
  const probe::Undisturbed undisturbed;
  std::fprintf(stderr, "wattline: %s\n", message);
  probe::services()->warn("profiler-refused", message);
  return result;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): CUPTI names these.
#pragma GCC visibility push(default)
extern "C" {

Result cuptiSubscribe(Subscriber* subscriber, OnCall on_call, void* user) {
  return explain_refusal(forward("cuptiSubscribe", __builtin_return_address(0), subscriber, on_call, user));
}

Result cuptiSubscribe_v2(Subscriber* subscriber, OnCall on_call, void* user, void* parameters) {
  return explain_refusal(
      forward("cuptiSubscribe_v2", __builtin_return_address(0), subscriber, on_call, user, parameters));
}

Result cuptiActivityRegisterCallbacks(OnBufferWanted on_wanted, OnBufferDone on_done) {
  give_way();
  return forward("cuptiActivityRegisterCallbacks", __builtin_return_address(0), on_wanted, on_done);
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)

}  // namespace wattline::cupti
