#pragma once

#include <rocprofiler-sdk/registration.h>
#include <rocprofiler-sdk/rocprofiler.h>

namespace wattline::probe::rocm {

/// The functions of the rocprofiler-sdk that has loaded this probe.
struct Sdk {
  decltype(&rocprofiler_create_context) create_context;
  decltype(&rocprofiler_start_context) start_context;
  decltype(&rocprofiler_stop_context) stop_context;
  decltype(&rocprofiler_create_buffer) create_buffer;
  decltype(&rocprofiler_flush_buffer) flush_buffer;
  decltype(&rocprofiler_configure_buffer_tracing_service) trace_to_buffer;
  decltype(&rocprofiler_configure_callback_tracing_service) trace_to_callback;
  decltype(&rocprofiler_configure_external_correlation_id_request_service) request_ids;
  decltype(&rocprofiler_query_available_agents) query_agents;
  decltype(&rocprofiler_get_timestamp) get_timestamp;
};

/// Filled by `find_sdk`.
extern constinit Sdk sdk;

/// `version` is the SDK's own. If it cannot be used, the report is told why.
bool find_sdk(std::uint32_t version);

/// Tells the report that this process's kernels are missing.
void give_up(const char* reason);

/// Gives up unless the call succeeded.
bool succeeded(rocprofiler_status_t status, const char* action);

}  // namespace wattline::probe::rocm
