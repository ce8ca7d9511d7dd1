// A stand-in for librocprofiler-sdk. It hands over records only when it is asked to flush.
#include <dlfcn.h>
#include <rocprofiler-sdk/registration.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <string>
#include <vector>

#include "driver.hpp"

namespace {

/// The real clock is ahead by as long as the machine was ever suspended.
constexpr std::int64_t clock_lead_ns = 5'000'000'000'000;
constexpr auto success = ROCPROFILER_STATUS_SUCCESS;
constexpr auto locked = ROCPROFILER_STATUS_ERROR_CONFIGURATION_LOCKED;

struct Work {
  bool is_kernel = false;
  bool is_traced = false;
  rocprofiler_buffer_tracing_kernel_dispatch_record_t kernel{};
  rocprofiler_buffer_tracing_memory_copy_record_t copy{};
};

template <typename Callback>
struct Service {
  std::uint64_t context = 0;
  Callback callback{};
};

std::array<std::atomic<bool>, 16> started;
std::uint64_t contexts = 0;
bool configuring = false;
std::array<Service<rocprofiler_callback_tracing_cb_t>, 3> callbacks;
std::array<Service<rocprofiler_external_correlation_id_request_cb_t>, 3> id_requests;
std::array<std::uint64_t, 3> buffered_in;
rocprofiler_buffer_tracing_cb_t take_records = nullptr;
std::vector<rocprofiler_tool_configure_result_t> tools;

std::deque<Work> queued;
std::mutex buffer_mutex;
std::vector<Work> finished;
std::uint64_t dropped = 0;

void call_back(rocprofiler_callback_tracing_kind_t kind, rocprofiler_callback_tracing_record_t record) {
  rocprofiler_user_data_t between_phases{};
  if (started.at(callbacks.at(kind).context)) callbacks.at(kind).callback(record, &between_phases, nullptr);
}

rocprofiler_async_correlation_id_t id_for(rocprofiler_external_correlation_id_request_kind_t kind) {
  rocprofiler_async_correlation_id_t id{};
  const auto& request = id_requests.at(kind);
  if (started.at(request.context)) request.callback(0, {request.context}, kind, 0, 1, &id.external, nullptr);
  return id;
}

/// As in the SDK, a list's last entry counts only if a colon follows it, and a missing tool is fatal.
void configure_tools() {
  const char* variable = std::getenv("ROCP_TOOL_LIBRARIES");
  const char* version = std::getenv("STAND_IN_VERSION");
  std::string list = variable != nullptr ? variable : "";
  if (list.find(':') == std::string::npos) list += ':';
  for (std::size_t end = 0; (end = list.find(':')) != std::string::npos; list.erase(0, end + 1)) {
    if (end == 0) continue;
    void* tool = ::dlopen(list.substr(0, end).c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (tool == nullptr) std::abort();
    const auto configure =
        reinterpret_cast<decltype(&rocprofiler_configure)>(::dlsym(tool, "rocprofiler_configure"));
    rocprofiler_client_id_t client{};
    if (const auto* result = configure(version != nullptr ? std::stoi(version) : 10100, "", 0, &client))
      tools.push_back(*result);
  }
}

}  // namespace

namespace wattline::rocm_stand_in {

void start() {
  static std::once_flag once;
  std::call_once(once, [] {
    configure_tools();
    configuring = true;
    for (const auto& tool : tools) tool.initialize(nullptr, tool.tool_data);
    configuring = false;
    std::atexit([] {
      for (const auto& tool : tools) tool.finalize(tool.tool_data);
    });
  });
}

void call_marker(int operation, rocprofiler_callback_phase_t phase,
                 rocprofiler_callback_tracing_marker_api_data_t& call) {
  start();
  call_back(ROCPROFILER_CALLBACK_TRACING_MARKER_CORE_API, {operation, phase, &call});
}

std::uint64_t load_kernel(const char* symbol) {
  static std::uint64_t kernels = 70'000;
  start();
  std::string name = std::string(symbol) + ".kd";
  rocprofiler_callback_tracing_code_object_kernel_symbol_register_data_t data{++kernels, name.c_str()};
  const auto kind = ROCPROFILER_CALLBACK_TRACING_CODE_OBJECT;
  call_back(kind, {ROCPROFILER_CODE_OBJECT_LOAD, ROCPROFILER_CALLBACK_PHASE_LOAD, nullptr});
  call_back(kind,
            {ROCPROFILER_CODE_OBJECT_DEVICE_KERNEL_SYMBOL_REGISTER, ROCPROFILER_CALLBACK_PHASE_LOAD, &data});
  name.assign(name.size(), '?');
  call_back(kind, {ROCPROFILER_CODE_OBJECT_DEVICE_KERNEL_SYMBOL_REGISTER, ROCPROFILER_CALLBACK_PHASE_UNLOAD,
                   &data});
  return kernels;
}

void queue_kernel(std::uint64_t kernel, Agent agent) {
  queued.push_back(
      {.is_kernel = true,
       .is_traced = traces_kernels(),
       .kernel = {.correlation_id = id_for(ROCPROFILER_EXTERNAL_CORRELATION_REQUEST_KERNEL_DISPATCH),
                  .dispatch_info = {{agent}, {7}, kernel}}});
}

void queue_copy(Agent from, Agent to) {
  start();
  queued.push_back({.is_traced = started.at(buffered_in.at(ROCPROFILER_BUFFER_TRACING_MEMORY_COPY)),
                    .copy = {.correlation_id = id_for(ROCPROFILER_EXTERNAL_CORRELATION_REQUEST_MEMORY_COPY),
                             .dst_agent_id = {to},
                             .src_agent_id = {from}}});
}

void finish_work(std::int64_t start, std::int64_t end) {
  Work work = queued.front();
  queued.pop_front();
  if (start != 0) {
    work.kernel.start_timestamp = work.copy.start_timestamp = start + clock_lead_ns;
    work.kernel.end_timestamp = work.copy.end_timestamp = end + clock_lead_ns;
  }
  const std::scoped_lock lock(buffer_mutex);
  if (work.is_traced) finished.push_back(work);
}

void drop_records(std::uint64_t count) {
  const std::scoped_lock lock(buffer_mutex);
  dropped += count;
}

bool traces_kernels() {
  start();
  return started.at(buffered_in.at(ROCPROFILER_BUFFER_TRACING_KERNEL_DISPATCH));
}

bool has_unflushed_records() {
  const std::scoped_lock lock(buffer_mutex);
  return !finished.empty();
}

}  // namespace wattline::rocm_stand_in

rocprofiler_status_t rocprofiler_create_context(rocprofiler_context_id_t* context) {
  context->handle = ++contexts;
  return configuring ? success : locked;
}

rocprofiler_status_t rocprofiler_start_context(rocprofiler_context_id_t context) {
  started.at(context.handle) = true;
  return success;
}

rocprofiler_status_t rocprofiler_stop_context(rocprofiler_context_id_t context) {
  started.at(context.handle) = false;
  return success;
}

rocprofiler_status_t rocprofiler_create_buffer(rocprofiler_context_id_t, std::size_t, std::size_t,
                                               rocprofiler_buffer_policy_t,
                                               rocprofiler_buffer_tracing_cb_t callback, void*,
                                               rocprofiler_buffer_id_t* buffer) {
  take_records = callback;
  buffer->handle = 1;
  return configuring ? success : locked;
}

rocprofiler_status_t rocprofiler_flush_buffer(rocprofiler_buffer_id_t buffer) {
  const std::scoped_lock lock(buffer_mutex);
  for (Work& work : finished) {
    rocprofiler_record_header_t header{ROCPROFILER_BUFFER_CATEGORY_TRACING,
                                       ROCPROFILER_BUFFER_TRACING_MEMORY_COPY, &work.copy};
    if (work.is_kernel) header = {header.category, ROCPROFILER_BUFFER_TRACING_KERNEL_DISPATCH, &work.kernel};
    rocprofiler_record_header_t* headers = &header;
    // The count of drops is never reset.
    take_records({}, buffer, &headers, 1, nullptr, dropped);
  }
  finished.clear();
  return success;
}

rocprofiler_status_t rocprofiler_configure_buffer_tracing_service(rocprofiler_context_id_t context,
                                                                  rocprofiler_buffer_tracing_kind_t kind,
                                                                  const rocprofiler_tracing_operation_t*,
                                                                  std::size_t, rocprofiler_buffer_id_t) {
  if (std::getenv("STAND_IN_REFUSES") != nullptr) return ROCPROFILER_STATUS_ERROR_CONTEXT_CONFLICT;
  buffered_in.at(kind) = context.handle;
  return configuring ? success : locked;
}

rocprofiler_status_t rocprofiler_configure_callback_tracing_service(
    rocprofiler_context_id_t context, rocprofiler_callback_tracing_kind_t kind,
    const rocprofiler_tracing_operation_t*, std::size_t, rocprofiler_callback_tracing_cb_t callback, void*) {
  callbacks.at(kind) = {context.handle, callback};
  return configuring ? success : locked;
}

rocprofiler_status_t rocprofiler_configure_external_correlation_id_request_service(
    rocprofiler_context_id_t context, const rocprofiler_external_correlation_id_request_kind_t* kinds,
    std::size_t count, rocprofiler_external_correlation_id_request_cb_t callback, void*) {
  for (std::size_t at = 0; at < count; ++at) id_requests.at(kinds[at]) = {context.handle, callback};
  return configuring ? success : locked;
}

rocprofiler_status_t rocprofiler_query_available_agents(rocprofiler_agent_version_t version,
                                                        rocprofiler_query_available_agents_cb_t callback,
                                                        std::size_t, void* data) {
  constexpr auto gpu = ROCPROFILER_AGENT_TYPE_GPU;
  static constexpr std::array<rocprofiler_agent_v0_t, 5> agents{{{{0}, ROCPROFILER_AGENT_TYPE_CPU, 0, 0},
                                                                 {{1}, gpu, 0xc100, 0},
                                                                 {{2}, gpu, 0xc600, 0},
                                                                 {{3}, gpu, 0x1b00, 1},
                                                                 {{4}, gpu, 0x1b01, 1}}};
  std::array<const void*, agents.size()> list{};
  for (std::size_t at = 0; at < agents.size(); ++at) list.at(at) = &agents.at(at);
  return callback(version, list.data(), list.size(), data);
}

rocprofiler_status_t rocprofiler_get_timestamp(rocprofiler_timestamp_t* time) {
  *time = std::chrono::steady_clock::now().time_since_epoch().count() + clock_lead_ns;
  return success;
}
