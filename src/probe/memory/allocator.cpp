#include "probe/memory/allocator.hpp"

#include <cerrno>

#include "probe/memory/owner_tags.hpp"

namespace wattline::probe::memory {
namespace {

bool found = false;
std::size_t objects_at_start = 0;

const Allocator& found_allocator() {
  find_allocator();
  return next_allocator;
}

template <typename Function>
void bind(Function*& function, const char* symbol) {
  function = reinterpret_cast<Function*>(next_definition(symbol));
}

/// Reading the header saves a call, but is only trusted where it agrees with that call.
bool has_glibc_headers(const Allocator& allocator) {
#if !defined(__x86_64__)
  // Arm's memory tagging guards the header.
  return false;
#endif
  const auto agrees = [&](std::size_t bytes) {
    void* block = allocator.malloc(bytes);
    const bool same = block != nullptr && Allocator::size_in_header(block) == allocator.usable_size(block);
    allocator.free(block);
    return same;
  };
  return agrees(1) && agrees(1000);
}

}  // namespace

constinit Allocator next_allocator{
    .malloc = [](std::size_t bytes) { return found_allocator().malloc(bytes); },
    .free = [](void* block) { found_allocator().free(block); },
    .calloc = [](std::size_t count, std::size_t bytes) { return found_allocator().calloc(count, bytes); },
    .realloc = [](void* block, std::size_t bytes) { return found_allocator().realloc(block, bytes); },
    .usable_size = nullptr,
    .sizes = Allocator::Sizes::unknown};

std::int64_t Allocator::size_by_call(void* block) const {
  // tcmalloc allocates when it is first asked.
  [[gnu::tls_model("initial-exec")]] static constinit thread_local bool asking = false;
  if (asking) return 0;
  asking = true;
  const std::size_t bytes = usable_size(block);
  asking = false;
  return static_cast<std::int64_t>(bytes);
}

bool is_permanent(const void* address) {
  std::size_t count = 0;
  return mpi::find_object([&](const mpi::LoadedObject& object) {
           return ++count <= objects_at_start && object.range().holds(address);
         })
      .has_value();
}

void* next_definition(const char* symbol) {
  const auto object = mpi::later_object_defining(symbol);
  return object ? object->find(symbol) : nullptr;
}

/// The first call comes before any thread is made or library is opened, since both allocate.
void find_allocator() {
  if (found) return;
  found = true;
  const int kept_errno = errno;
  mpi::find_object([](const mpi::LoadedObject&) { return ++objects_at_start == 0; });
  Allocator& allocator = next_allocator;
  bind(allocator.malloc, "malloc");
  bind(allocator.free, "free");
  bind(allocator.calloc, "calloc");
  bind(allocator.realloc, "realloc");
  const auto home = mpi::later_object_defining("malloc");
  allocator.code = home->range();
  allocator.usable_size = reinterpret_cast<std::size_t (*)(void*)>(home->find("malloc_usable_size"));
  if (allocator.usable_size != nullptr && home->find("__sanitizer_get_allocated_size") == nullptr) {
    const bool is_glibc = home->find("gnu_get_libc_version") != nullptr;
    const bool has_headers = is_glibc && has_glibc_headers(allocator);
    // glibc's blocks start at least 32 bytes apart, and others' 8.
    if (owner_tags.start(is_glibc ? 5 : 3))
      allocator.sizes = has_headers ? Allocator::Sizes::in_header : Allocator::Sizes::by_call;
  }
  errno = kept_errno;
}

}  // namespace wattline::probe::memory
