// NOT AMD's header. A stand-in, written for these tests, that declares the few names of rocprofiler-sdk which
// the probe uses. Names, types and signatures follow the SDK's published source; the values of enumerators
// and the layouts of records do not, so nothing built on this file works with a real ROCm.
#pragma once

#include <cstddef>
#include <cstdint>

// NOLINTBEGIN(readability-identifier-naming): the SDK names these.
#define ROCPROFILER_VERSION_MAJOR 1
#define ROCPROFILER_VERSION_MINOR 1

enum rocprofiler_status_t {
  ROCPROFILER_STATUS_SUCCESS,
  ROCPROFILER_STATUS_ERROR_CONTEXT_CONFLICT,
  ROCPROFILER_STATUS_ERROR_CONFIGURATION_LOCKED
};
enum rocprofiler_agent_type_t { ROCPROFILER_AGENT_TYPE_CPU = 1, ROCPROFILER_AGENT_TYPE_GPU };
enum rocprofiler_agent_version_t { ROCPROFILER_AGENT_INFO_VERSION_0 = 1 };
enum rocprofiler_buffer_category_t { ROCPROFILER_BUFFER_CATEGORY_TRACING = 1 };
enum rocprofiler_buffer_policy_t { ROCPROFILER_BUFFER_POLICY_LOSSLESS = 2 };
enum rocprofiler_buffer_tracing_kind_t {
  ROCPROFILER_BUFFER_TRACING_MEMORY_COPY = 1,
  ROCPROFILER_BUFFER_TRACING_KERNEL_DISPATCH
};
enum rocprofiler_callback_tracing_kind_t {
  ROCPROFILER_CALLBACK_TRACING_MARKER_CORE_API = 1,
  ROCPROFILER_CALLBACK_TRACING_CODE_OBJECT
};
enum rocprofiler_callback_phase_t {
  ROCPROFILER_CALLBACK_PHASE_ENTER = 1,
  ROCPROFILER_CALLBACK_PHASE_LOAD = 1,
  ROCPROFILER_CALLBACK_PHASE_EXIT = 2,
  ROCPROFILER_CALLBACK_PHASE_UNLOAD = 2
};
enum rocprofiler_code_object_operation_t {
  ROCPROFILER_CODE_OBJECT_LOAD = 1,
  ROCPROFILER_CODE_OBJECT_DEVICE_KERNEL_SYMBOL_REGISTER
};
enum rocprofiler_marker_core_api_id_t {
  ROCPROFILER_MARKER_CORE_API_ID_roctxMarkA,
  ROCPROFILER_MARKER_CORE_API_ID_roctxRangePushA,
  ROCPROFILER_MARKER_CORE_API_ID_roctxRangePop,
  ROCPROFILER_MARKER_CORE_API_ID_roctxRangeStartA,
  ROCPROFILER_MARKER_CORE_API_ID_roctxRangeStop
};
enum rocprofiler_external_correlation_id_request_kind_t {
  ROCPROFILER_EXTERNAL_CORRELATION_REQUEST_MEMORY_COPY = 1,
  ROCPROFILER_EXTERNAL_CORRELATION_REQUEST_KERNEL_DISPATCH
};

using rocprofiler_timestamp_t = std::uint64_t;
using rocprofiler_thread_id_t = std::uint64_t;
using rocprofiler_kernel_id_t = std::uint64_t;
using rocprofiler_tracing_operation_t = std::int32_t;

struct rocprofiler_context_id_t {
  std::uint64_t handle;
};
struct rocprofiler_buffer_id_t {
  std::uint64_t handle;
};
struct rocprofiler_agent_id_t {
  std::uint64_t handle;
};
struct rocprofiler_queue_id_t {
  std::uint64_t handle;
};
union rocprofiler_user_data_t {
  std::uint64_t value;
};
struct rocprofiler_async_correlation_id_t {
  rocprofiler_user_data_t external;
};

struct rocprofiler_agent_v0_t {
  rocprofiler_agent_id_t id;
  rocprofiler_agent_type_t type;
  std::uint32_t location_id, domain;
};
struct rocprofiler_record_header_t {
  std::uint32_t category, kind;
  void* payload;
};
struct rocprofiler_kernel_dispatch_info_t {
  rocprofiler_agent_id_t agent_id;
  rocprofiler_queue_id_t queue_id;
  rocprofiler_kernel_id_t kernel_id;
};
struct rocprofiler_buffer_tracing_kernel_dispatch_record_t {
  rocprofiler_async_correlation_id_t correlation_id;
  rocprofiler_timestamp_t start_timestamp, end_timestamp;
  rocprofiler_kernel_dispatch_info_t dispatch_info;
};
struct rocprofiler_buffer_tracing_memory_copy_record_t {
  rocprofiler_async_correlation_id_t correlation_id;
  rocprofiler_timestamp_t start_timestamp, end_timestamp;
  rocprofiler_agent_id_t dst_agent_id, src_agent_id;
};
struct rocprofiler_callback_tracing_record_t {
  rocprofiler_tracing_operation_t operation;
  rocprofiler_callback_phase_t phase;
  void* payload;
};
struct rocprofiler_callback_tracing_code_object_kernel_symbol_register_data_t {
  std::uint64_t kernel_id;
  const char* kernel_name;
};
struct rocprofiler_callback_tracing_marker_api_data_t {
  union {
    struct {
      const char* message;
    } roctxRangePushA, roctxRangeStartA;
    struct {
      std::uint64_t id;
    } roctxRangeStop;
  } args;
  union {
    std::uint64_t roctx_range_id_t_retval;
  } retval;
};

using rocprofiler_buffer_tracing_cb_t = void (*)(rocprofiler_context_id_t, rocprofiler_buffer_id_t,
                                                 rocprofiler_record_header_t**, std::size_t, void*,
                                                 std::uint64_t);
using rocprofiler_callback_tracing_cb_t = void (*)(rocprofiler_callback_tracing_record_t,
                                                   rocprofiler_user_data_t*, void*);
using rocprofiler_external_correlation_id_request_cb_t = int (*)(
    rocprofiler_thread_id_t, rocprofiler_context_id_t, rocprofiler_external_correlation_id_request_kind_t,
    rocprofiler_tracing_operation_t, std::uint64_t, rocprofiler_user_data_t*, void*);
using rocprofiler_query_available_agents_cb_t = rocprofiler_status_t (*)(rocprofiler_agent_version_t,
                                                                         const void**, std::size_t, void*);

extern "C" {
rocprofiler_status_t rocprofiler_create_context(rocprofiler_context_id_t*);
rocprofiler_status_t rocprofiler_start_context(rocprofiler_context_id_t);
rocprofiler_status_t rocprofiler_stop_context(rocprofiler_context_id_t);
rocprofiler_status_t rocprofiler_create_buffer(rocprofiler_context_id_t, std::size_t, std::size_t,
                                               rocprofiler_buffer_policy_t, rocprofiler_buffer_tracing_cb_t,
                                               void*, rocprofiler_buffer_id_t*);
rocprofiler_status_t rocprofiler_flush_buffer(rocprofiler_buffer_id_t);
rocprofiler_status_t rocprofiler_configure_buffer_tracing_service(rocprofiler_context_id_t,
                                                                  rocprofiler_buffer_tracing_kind_t,
                                                                  const rocprofiler_tracing_operation_t*,
                                                                  std::size_t, rocprofiler_buffer_id_t);
rocprofiler_status_t rocprofiler_configure_callback_tracing_service(rocprofiler_context_id_t,
                                                                    rocprofiler_callback_tracing_kind_t,
                                                                    const rocprofiler_tracing_operation_t*,
                                                                    std::size_t,
                                                                    rocprofiler_callback_tracing_cb_t, void*);
rocprofiler_status_t rocprofiler_configure_external_correlation_id_request_service(
    rocprofiler_context_id_t, const rocprofiler_external_correlation_id_request_kind_t*, std::size_t,
    rocprofiler_external_correlation_id_request_cb_t, void*);
rocprofiler_status_t rocprofiler_query_available_agents(rocprofiler_agent_version_t,
                                                        rocprofiler_query_available_agents_cb_t, std::size_t,
                                                        void*);
rocprofiler_status_t rocprofiler_get_timestamp(rocprofiler_timestamp_t*);
}
// NOLINTEND(readability-identifier-naming)
