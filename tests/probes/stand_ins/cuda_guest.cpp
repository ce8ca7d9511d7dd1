// A CUDA program that knows nothing of wattline. Its arguments are its steps; times are in milliseconds.

#include <cupti.h>
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <thread>

#include "traced_driver.hpp"

namespace {

using wattline::stand_in::monotonic_ns;

char** next_word = nullptr;

const char* word() {
  return *next_word++;
}

int number() {
  return std::stoi(word());
}

std::int64_t nanoseconds() {
  return static_cast<std::int64_t>(std::stod(word()) * 1e6);
}

void use_device(int ordinal) {
  CUcontext context = nullptr;
  if (cuDevicePrimaryCtxRetain(&context, ordinal) != CUDA_SUCCESS) std::abort();
  cuCtxSetCurrent(context);
}

void launch(CUfunc_st kernel) {
  cuLaunchKernel(&kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr);
}

/// SYMBOL TIME
void launch_next() {
  launch({word(), nanoseconds()});
}

/// SYMBOL TIME SYMBOL TIME
void launch_graph() {
  CUgraphExec_st graph{{{word(), nanoseconds()}, {word(), nanoseconds()}}};
  cuGraphLaunch(&graph, nullptr);
}

/// SYMBOL TIME
void launch_from_autograd_thread() {
  std::thread([] {
    ::pthread_setname_np(::pthread_self(), "pt_autograd_0");
    launch_next();
  }).join();
}

/// DEVICES TIME: 20 kernels of 100 names on each device every millisecond, in a range.
void flood() {
  static auto* const names = new std::vector<std::string>;
  for (int name = 100; name < 200; ++name)
    names->push_back("_Z9kernel" + std::to_string(name) + "IfEvPT_PKS0_m");
  const int devices = number();
  const std::int64_t start = monotonic_ns();
  const std::int64_t end = start + nanoseconds();
  std::size_t launched = 0;
  for (std::int64_t due = start; due < end; due += 1'000'000) {
    std::this_thread::sleep_for(std::chrono::nanoseconds(due - monotonic_ns()));
    nvtxRangePushA("step");
    for (int count = 0; count < 20 * devices; ++count, ++launched) {
      use_device(count % devices);
      const std::size_t name = launched * 2654435761 % 1009 % names->size();
      launch({(*names)[name].c_str(), static_cast<std::int64_t>(10'000 + 400 * name + launched % 997)});
    }
    nvtxRangePop();
  }
}

/// As a linked program would find it: a preloaded library's comes first.
template <typename Function>
Function* cupti_function(const char* name) {
  ::dlopen("libcupti.so.13", RTLD_NOW | RTLD_GLOBAL);
  return reinterpret_cast<Function*>(::dlsym(RTLD_DEFAULT, name));
}

void subscribe() {
  CUpti_SubscriberHandle subscriber = nullptr;
  const auto ignore = [](void*, CUpti_CallbackDomain, CUpti_CallbackId, const void*) {};
  std::printf("subscribed: %d\n",
              cupti_function<decltype(cuptiSubscribe)>("cuptiSubscribe")(&subscriber, ignore, nullptr));
}

void take_buffers() {
  cupti_function<decltype(cuptiActivityRegisterCallbacks)>("cuptiActivityRegisterCallbacks")(
      [](std::uint8_t**, std::size_t*, std::size_t*) { std::abort(); },
      [](CUcontext, std::uint32_t, std::uint8_t*, std::size_t, std::size_t) { std::abort(); });
}

void fork_child_that_exits() {
  if (::fork() == 0) std::exit(0);
  ::wait(nullptr);
}

/// FILE
void wait_for_file() {
  for (const char* path = word(); ::access(path, F_OK) != 0;) ::usleep(1000);
}

}  // namespace

int main(int /*argc*/, char** argv) {  // NOLINT(bugprone-exception-escape): a bad step is a test's fault.
  const std::map<std::string, std::function<void()>> steps{
      {"init", [] { cuInit(0); }},
      {"device", [] { use_device(number()); }},
      {"push", [] { nvtxRangePushA(word()); }},
      {"pop", [] { nvtxRangePop(); }},
      {"kernel", launch_next},
      {"graph", launch_graph},
      {"autograd", launch_from_autograd_thread},
      {"copy", [] { cuMemcpyHtoDAsync(0, nullptr, nanoseconds(), nullptr); }},
      {"fill", [] { cuMemsetD8Async(0, 0, nanoseconds(), nullptr); }},
      {"peer", [] { cuMemcpyPeerAsync(0, nullptr, 0, nullptr, nanoseconds(), nullptr); }},
      {"flood", flood},
      {"sync", [] { cuCtxSynchronize(); }},
      {"count-syncs", [] { std::printf("%d\n", wattline::stand_in::synchronisations()); }},
      {"sleep", [] { std::this_thread::sleep_for(std::chrono::nanoseconds(nanoseconds())); }},
      {"wait", wait_for_file},
      {"fork", fork_child_that_exits},
      {"subscribe", subscribe},
      {"take-buffers", take_buffers},
      {"die", [] { std::raise(SIGKILL); }}};
  for (next_word = argv + 1; *next_word != nullptr;) steps.at(word())();
}
