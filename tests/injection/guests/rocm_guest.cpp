// A ROCm program that does what its arguments say. It is built as programs and as modules.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <string>
#include <thread>

#include "driver.hpp"

// NOLINTBEGIN(readability-identifier-naming): roctx.h names these.
extern "C" {
int roctxRangePushA(const char*);
int roctxRangePop();
std::uint64_t roctxRangeStartA(const char*);
void roctxRangeStop(std::uint64_t);
}
// NOLINTEND(readability-identifier-naming)

namespace {

using namespace wattline::rocm_stand_in;

struct Roctx {
  decltype(&roctxRangePushA) push = roctxRangePushA;
  decltype(&roctxRangePop) pop = roctxRangePop;
  decltype(&roctxRangeStartA) start = roctxRangeStartA;
  decltype(&roctxRangeStop) stop = roctxRangeStop;
};

/// As ctypes does it, which goes past any preloaded library.
Roctx roctx_by_handle() {
  void* library = ::dlopen("librocprofiler-sdk-roctx.so", RTLD_NOW | RTLD_NOLOAD);
  return {reinterpret_cast<decltype(Roctx::push)>(::dlsym(library, "roctxRangePushA")),
          reinterpret_cast<decltype(Roctx::pop)>(::dlsym(library, "roctxRangePop")),
          reinterpret_cast<decltype(Roctx::start)>(::dlsym(library, "roctxRangeStartA")),
          reinterpret_cast<decltype(Roctx::stop)>(::dlsym(library, "roctxRangeStop"))};
}

void run_oldest_work(int milliseconds) {
  const auto now = [] {
    return static_cast<long long>(std::chrono::steady_clock::now().time_since_epoch().count());
  };
  // A GPU takes a moment to start.
  ::usleep(100);
  const long long start = now();
  ::usleep(1000 * milliseconds);
  const long long end = now();
  finish_work(start, end);
  std::printf("ran %lld %lld\n", start, end);
}

void wait_until(bool (*condition)(), bool value) {
  for (int waited = 0; condition() != value; ++waited) {
    if (waited == 60'000) std::exit(9);
    ::usleep(1000);
  }
}

void launch_from_autograd_thread(std::uint64_t kernel, Agent agent) {
  std::thread([&] {
    ::pthread_setname_np(::pthread_self(), "pt_autograd_0");
    queue_kernel(kernel, agent);
  }).join();
}

void fork_and_exit() {
  std::fflush(stdout);
  if (::fork() == 0) std::exit(0);
  int status = 0;
  if (::wait(&status) < 0 || status != 0) std::exit(8);
}

}  // namespace

int main(int argc, char** argv) {
  Roctx roctx;
  std::deque<std::uint64_t> ranges;
  std::uint64_t kernel = 0;
  for (int at = 1; at < argc; ++at) {
    const std::string step = argv[at];
    const auto number = [&] { return std::stoi(argv[++at]); };
    if (step == "by-handle") roctx = roctx_by_handle();
    if (step == "push") std::printf("level %d\n", roctx.push(argv[++at]));
    if (step == "pop") roctx.pop();
    if (step == "start") ranges.push_back(roctx.start(argv[++at]));
    if (step == "stop-oldest") {
      std::thread(roctx.stop, ranges.front()).join();
      ranges.pop_front();
    }
    if (step == "load") kernel = load_kernel(argv[++at]);
    if (step == "launch") queue_kernel(kernel, number());
    if (step == "autograd-launch") launch_from_autograd_thread(kernel, number());
    if (step == "copy") {
      const int from = number();
      queue_copy(from, number());
    }
    if (step == "run") run_oldest_work(number());
    if (step == "run-untimed") finish_work(0, 0);
    if (step == "drop") drop_records(number());
    if (step == "await-tracing") wait_until(traces_kernels, number() != 0);
    if (step == "await-flush") wait_until(has_unflushed_records, false);
    if (step == "fork") fork_and_exit();
    if (step == "die") std::raise(SIGKILL);
  }
  return 0;
}
