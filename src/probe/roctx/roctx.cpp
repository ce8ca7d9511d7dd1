// Preloaded ahead of libroctx64 or librocprofiler-sdk-roctx. It records each range and passes the call on, so
// that other tools see it too.
#include "probe/loaded_symbol.hpp"
#include "probe/roctx/ranges.hpp"
#include "probe/undisturbed.hpp"

namespace wattline::probe {
namespace {

constinit RoctxRanges ranges;

/// A preloaded library has static thread storage, whose use calls nothing.
[[gnu::tls_model("initial-exec")]] constinit thread_local bool forwarding = false;

unsigned long long libraries_ever_loaded() {
  unsigned long long count = 0;
  ::dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* data) {
        *static_cast<unsigned long long*>(data) = library->dlpi_adds;
        return 1;
      },
      &count);
  return count;
}

template <typename Signature>
class Original;

/// A function of the real library, which need not be there, or not yet.
template <typename Result, typename... Arguments>
class Original<Result(Arguments...)> {
 public:
  explicit constexpr Original(const char* name) : name_(name) {}

  bool exists() {
    if (function_.load(std::memory_order_acquire) == nullptr) [[unlikely]]
      search();
    return function_.load(std::memory_order_acquire) != nullptr;
  }

  /// Only if it `exists`.
  Result operator()(Arguments... arguments) const {
    const struct Mark {
      bool before = forwarding;
      Mark() { forwarding = true; }
      ~Mark() { forwarding = before; }
    } mark;
    return reinterpret_cast<Result (*)(Arguments...)>(function_.load(std::memory_order_acquire))(
        arguments...);
  }

 private:
  void search() {
    const unsigned long long libraries = libraries_ever_loaded();
    if (libraries == searched_with_) return;
    const Undisturbed undisturbed;
    void* found = loaded_symbol("librocprofiler-sdk-roctx", name_);
    if (found == nullptr) found = loaded_symbol("libroctx", name_);
    // A tool that the user preloads after this one comes before both.
    if (void* next = ::dlsym(RTLD_NEXT, name_)) found = next;
    ::dlerror();
    if (found != nullptr) function_.store(found, std::memory_order_release);
    searched_with_ = libraries;
  }

  const char* name_;
  std::atomic<void*> function_ = nullptr;
  std::atomic<unsigned long long> searched_with_ = 0;
};

constinit Original<void(const char*)> original_mark("roctxMarkA");
constinit Original<int(const char*)> original_push("roctxRangePushA");
constinit Original<int()> original_pop("roctxRangePop");
constinit Original<std::uint64_t(const char*)> original_start("roctxRangeStartA");
constinit Original<void(std::uint64_t)> original_stop("roctxRangeStop");

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): roctx.h names these.
#pragma GCC visibility push(default)
extern "C" {

bool wattline_roctx_is_forwarding() {
  return forwarding;
}

/// A program that finds the other functions will expect this one.
void roctxMarkA(const char* message) {
  if (original_mark.exists()) original_mark(message);
}

int roctxRangePushA(const char* message) {
  if (!original_push.exists()) return RoctxRanges::push(message);
  const int level = original_push(message);
  RoctxRanges::push(message);
  return level;
}

int roctxRangePop() {
  const int level = RoctxRanges::pop();
  return original_pop.exists() ? original_pop() : level;
}

std::uint64_t roctxRangeStartA(const char* message) {
  static std::atomic<std::uint64_t> started = 0;
  const std::uint64_t id = original_start.exists() ? original_start(message) : ++started;
  ranges.start(id, message);
  return id;
}

void roctxRangeStop(std::uint64_t id) {
  ranges.stop(id);
  if (original_stop.exists()) original_stop(id);
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)

}  // namespace wattline::probe
