#include "probe/rocm/markers.hpp"

#include "probe/loaded_symbol.hpp"
#include "probe/rocm/sdk.hpp"
#include "probe/roctx/ranges.hpp"

namespace wattline::probe::rocm {
namespace {

constinit RoctxRanges ranges;
IsForwarding* is_forwarding = nullptr;

void on_marker(rocprofiler_callback_tracing_record_t record, rocprofiler_user_data_t* /*between_phases*/,
               void* /*data*/) {
  if (record.phase != ROCPROFILER_CALLBACK_PHASE_EXIT || (is_forwarding != nullptr && is_forwarding()))
    return;
  const auto& call = *static_cast<const rocprofiler_callback_tracing_marker_api_data_t*>(record.payload);
  if (record.operation == ROCPROFILER_MARKER_CORE_API_ID_roctxRangePushA) {
    RoctxRanges::push(call.args.roctxRangePushA.message);
  } else if (record.operation == ROCPROFILER_MARKER_CORE_API_ID_roctxRangePop) {
    RoctxRanges::pop();
  } else if (record.operation == ROCPROFILER_MARKER_CORE_API_ID_roctxRangeStartA) {
    ranges.start(call.retval.roctx_range_id_t_retval, call.args.roctxRangeStartA.message);
  } else if (record.operation == ROCPROFILER_MARKER_CORE_API_ID_roctxRangeStop) {
    ranges.stop(call.args.roctxRangeStop.id);
  }
}

}  // namespace

void trace_markers() {
  if (!services()->wanted(wire::NameKind::region)) return;
  is_forwarding =
      reinterpret_cast<IsForwarding*>(loaded_symbol("libwattline-roctx", "wattline_roctx_is_forwarding"));
  rocprofiler_context_id_t context{};
  const bool started = sdk.create_context(&context) == ROCPROFILER_STATUS_SUCCESS &&
                       sdk.trace_to_callback(context, ROCPROFILER_CALLBACK_TRACING_MARKER_CORE_API, nullptr,
                                             0, on_marker, nullptr) == ROCPROFILER_STATUS_SUCCESS &&
                       sdk.start_context(context) == ROCPROFILER_STATUS_SUCCESS;
  if (!started && is_forwarding == nullptr) {
    services()->warn("roctx-ranges",
                     "ROCTx ranges are missing, because rocprofiler-sdk refused them; keep wattline's "
                     "libraries in LD_PRELOAD");
  }
}

}  // namespace wattline::probe::rocm
