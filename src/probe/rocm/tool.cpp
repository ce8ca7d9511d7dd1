// A rocprofiler-sdk tool. Kernels and copies go to a buffer that the SDK fills as they finish, so nothing
// waits for the GPU.
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <ctime>

#include "probe/autograd.hpp"
#include "probe/rocm/markers.hpp"
#include "probe/rocm/names.hpp"
#include "probe/rocm/records.hpp"
#include "probe/services.hpp"
#include "probe/undisturbed.hpp"

namespace wattline::probe::rocm {
namespace {

constexpr long flush_period_ns = 100'000'000;
/// About 20,000 records. The SDK fills a second buffer while one is read.
constexpr std::size_t buffer_bytes = std::size_t{4} << 20U;

rocprofiler_context_id_t work{};
rocprofiler_buffer_id_t buffer{};
pthread_key_t thread_is_known;
bool tracing = false;
bool refused = false;

pthread_t timer{};
pid_t timer_process = 0;  ///< A forked child has no timer.
pthread_mutex_t timer_mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t timer_stop;
bool stopping = false;

void on_code_object(rocprofiler_callback_tracing_record_t record, rocprofiler_user_data_t* /*between_phases*/,
                    void* /*data*/) {
  if (record.operation != ROCPROFILER_CODE_OBJECT_DEVICE_KERNEL_SYMBOL_REGISTER ||
      record.phase != ROCPROFILER_CALLBACK_PHASE_LOAD) {
    return;
  }
  const auto& symbol =
      *static_cast<const rocprofiler_callback_tracing_code_object_kernel_symbol_register_data_t*>(
          record.payload);
  learn_kernel(symbol.kernel_id, symbol.kernel_name);
}

/// The SDK asks on the launching thread, and puts the answer in the work's record.
int on_launch(rocprofiler_thread_id_t /*thread*/, rocprofiler_context_id_t /*context*/,
              rocprofiler_external_correlation_id_request_kind_t /*kind*/,
              rocprofiler_tracing_operation_t /*operation*/, std::uint64_t /*internal_id*/,
              rocprofiler_user_data_t* id, void* /*data*/) {
  if (::pthread_getspecific(thread_is_known) == nullptr) {
    ::pthread_setspecific(thread_is_known, &thread_is_known);
    note_if_autograd_thread();
  }
  static std::atomic<std::uint32_t> launches = 0;
  const std::uint32_t launch = launches.fetch_add(1, std::memory_order_relaxed) % UINT32_MAX + 1;
  services()->note_launch(launch);
  id->value = launch;
  return 0;
}

/// Names have a context of their own, since kernels are loaded before a traced window opens.
bool set_up() {
  if (::pthread_key_create(&thread_is_known, nullptr) != 0) {
    give_up("the program has used up its thread keys");
    return false;
  }
  rocprofiler_context_id_t symbols{};
  constexpr std::array launches{ROCPROFILER_EXTERNAL_CORRELATION_REQUEST_KERNEL_DISPATCH,
                                ROCPROFILER_EXTERNAL_CORRELATION_REQUEST_MEMORY_COPY};
  return succeeded(sdk.create_context(&symbols), "make a context") &&
         succeeded(sdk.trace_to_callback(symbols, ROCPROFILER_CALLBACK_TRACING_CODE_OBJECT, nullptr, 0,
                                         on_code_object, nullptr),
                   "name kernels") &&
         succeeded(sdk.create_context(&work), "make a context") &&
         succeeded(sdk.create_buffer(work, buffer_bytes, buffer_bytes / 2, ROCPROFILER_BUFFER_POLICY_LOSSLESS,
                                     take_records, nullptr, &buffer),
                   "make a buffer") &&
         succeeded(sdk.trace_to_buffer(work, ROCPROFILER_BUFFER_TRACING_KERNEL_DISPATCH, nullptr, 0, buffer),
                   "trace kernels") &&
         succeeded(sdk.trace_to_buffer(work, ROCPROFILER_BUFFER_TRACING_MEMORY_COPY, nullptr, 0, buffer),
                   "trace copies") &&
         succeeded(sdk.request_ids(work, launches.data(), launches.size(), on_launch, nullptr),
                   "report launches") &&
         succeeded(sdk.start_context(symbols), "name kernels");
}

void follow_window() {
  if (refused || services()->wanted(wire::NameKind::kernel) == tracing) return;
  if (tracing) {
    sdk.stop_context(work);
    tracing = false;
    return;
  }
  tracing = succeeded(sdk.start_context(work), "start tracing");
  refused = !tracing;
  if (tracing) services()->tell(wire::Fact::kernels_traced, 1);
}

/// False once the tool is ending.
bool wait_for_next_flush() {
  timespec deadline{};
  ::clock_gettime(CLOCK_MONOTONIC, &deadline);
  deadline.tv_nsec += flush_period_ns;
  deadline.tv_sec += deadline.tv_nsec / 1'000'000'000;
  deadline.tv_nsec %= 1'000'000'000;
  ::pthread_mutex_lock(&timer_mutex);
  if (!stopping) ::pthread_cond_timedwait(&timer_stop, &timer_mutex, &deadline);
  const bool goes_on = !stopping;
  ::pthread_mutex_unlock(&timer_mutex);
  return goes_on;
}

void* flush_regularly(void* /*unused*/) {
  ::pthread_setname_np(::pthread_self(), "wattline-rocm");
  while (wait_for_next_flush()) {
    follow_window();
    sdk.flush_buffer(buffer);
  }
  return nullptr;
}

int initialize(rocprofiler_client_finalize_t /*finalize_early*/, void* /*data*/) {
  // Threads that start in here, the SDK's too, inherit the blocked signals and so take none of the program's.
  const Undisturbed undisturbed;
  trace_markers();
  if (learn_devices() == 0 || !set_up()) return 0;
  follow_window();

  pthread_condattr_t attributes;
  ::pthread_condattr_init(&attributes);
  ::pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
  ::pthread_cond_init(&timer_stop, &attributes);
  if (::pthread_create(&timer, nullptr, flush_regularly, nullptr) == 0) {
    timer_process = ::getpid();
  } else {
    sdk.stop_context(work);
    give_up("no thread could be started; raise the limit on processes");
  }
  return 0;
}

void finalize(void* /*data*/) {
  if (timer_process != ::getpid()) return;
  const Undisturbed undisturbed;
  timer_process = 0;
  ::pthread_mutex_lock(&timer_mutex);
  stopping = true;
  ::pthread_cond_signal(&timer_stop);
  ::pthread_mutex_unlock(&timer_mutex);
  ::pthread_join(timer, nullptr);
  sdk.flush_buffer(buffer);
}

}  // namespace
}  // namespace wattline::probe::rocm

extern "C" [[gnu::visibility("default")]] rocprofiler_tool_configure_result_t* rocprofiler_configure(
    std::uint32_t version, const char* /*version_text*/, std::uint32_t /*priority*/,
    rocprofiler_client_id_t* client) {
  using namespace wattline::probe;
  const Undisturbed undisturbed;
  if (services() == nullptr || !rocm::find_sdk(version)) return nullptr;
  client->name = "wattline";
  static rocprofiler_tool_configure_result_t tool{sizeof(tool), rocm::initialize, rocm::finalize, nullptr};
  return &tool;
}
