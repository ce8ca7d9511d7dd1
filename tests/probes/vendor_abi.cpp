// Compiles only while the probes' declarations agree with NVIDIA's headers.

#include <cupti.h>
#include <nvtx3/nvToolsExtPayload.h>

#include "probe/cupti/cupti_abi.hpp"
#include "probe/nvtx/nvtx_abi.hpp"
#include "sensors/same_abi.hpp"

#define SAME_FIELD(Ours, ours, Theirs, theirs)                      \
  static_assert(offsetof(Ours, ours) == offsetof(Theirs, theirs) && \
                sizeof(Ours::ours) == sizeof(Theirs::theirs))
#define SAME_VALUE(ours, theirs) static_assert(static_cast<long>(ours) == static_cast<long>(theirs))

namespace wattline::cupti {

template <typename Ours, typename Theirs>
struct SameWork {
  SAME_FIELD(Ours, kind, Theirs, kind);
  SAME_FIELD(Ours, start, Theirs, start);
  SAME_FIELD(Ours, end, Theirs, end);
  SAME_FIELD(Ours, device, Theirs, deviceId);
  SAME_FIELD(Ours, stream, Theirs, streamId);
  SAME_FIELD(Ours, correlation, Theirs, correlationId);
};
template <typename Theirs>
struct SameKernel : SameWork<KernelRecord, Theirs> {
  SAME_FIELD(KernelRecord, name, Theirs, name);
};

// Every version of the records since CUDA 11.6.
template struct SameKernel<CUpti_ActivityKernel7>;
template struct SameKernel<CUpti_ActivityKernel8>;
template struct SameKernel<CUpti_ActivityKernel9>;
template struct SameKernel<CUpti_ActivityKernel10>;
template struct SameWork<CopyRecord, CUpti_ActivityMemcpy5>;
template struct SameWork<CopyRecord, CUpti_ActivityMemcpy6>;
template struct SameWork<CopyRecord, CUpti_ActivityMemset4>;
template struct SameWork<PeerCopyRecord, CUpti_ActivityMemcpyPtoP4>;
#if CUPTI_API_VERSION >= 130500
template struct SameKernel<CUpti_ActivityKernel11>;
template struct SameKernel<CUpti_ActivityKernel12>;
template struct SameKernel<CUpti_ActivityKernel13>;
template struct SameWork<CopyRecord, CUpti_ActivityMemcpy7>;
template struct SameWork<CopyRecord, CUpti_ActivityMemset5>;
template struct SameWork<PeerCopyRecord, CUpti_ActivityMemcpyPtoP5>;
#endif
SAME_FIELD(CopyRecord, direction, CUpti_ActivityMemcpy6, copyKind);
SAME_FIELD(CallData, site, CUpti_CallbackData, callbackSite);
SAME_FIELD(CallData, correlation, CUpti_CallbackData, correlationId);

SAME_VALUE(success, CUPTI_SUCCESS);
SAME_VALUE(not_initialized, CUPTI_ERROR_NOT_INITIALIZED);
SAME_VALUE(already_subscribed, CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED);
SAME_VALUE(copy_kind, CUPTI_ACTIVITY_KIND_MEMCPY);
SAME_VALUE(fill_kind, CUPTI_ACTIVITY_KIND_MEMSET);
SAME_VALUE(concurrent_kernel_kind, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
SAME_VALUE(peer_copy_kind, CUPTI_ACTIVITY_KIND_MEMCPY2);
SAME_VALUE(flush_forced, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
SAME_VALUE(driver_domain, CUPTI_CB_DOMAIN_DRIVER_API);
SAME_VALUE(runtime_domain, CUPTI_CB_DOMAIN_RUNTIME_API);
SAME_VALUE(call_entry, CUPTI_API_ENTER);
static_assert(CUPTI_API_VERSION < first_unknown_version);

#define SAME_CALL(member, symbol, parameters) \
  static_assert(test::same_call<std::remove_pointer_t<decltype(Api::member)>, decltype(symbol)>);
WATTLINE_CUPTI_FUNCTIONS(SAME_CALL)
static_assert(test::same_call<std::remove_pointer_t<OnCall>, std::remove_pointer_t<CUpti_CallbackFunc>>);
static_assert(std::is_same_v<OnBufferWanted, CUpti_BuffersCallbackRequestFunc>);
static_assert(test::same_call<std::remove_pointer_t<OnBufferDone>,
                              std::remove_pointer_t<CUpti_BuffersCallbackCompleteFunc>>);

}  // namespace wattline::cupti

namespace wattline::nvtx {

SAME_FIELD(EventAttributes, size, nvtxEventAttributes_t, size);
SAME_FIELD(EventAttributes, message_type, nvtxEventAttributes_t, messageType);
SAME_FIELD(EventAttributes, message, nvtxEventAttributes_t, message);
SAME_FIELD(Callbacks, module_table, NvtxExportTableCallbacks, GetModuleFunctionTable);
SAME_FIELD(Extension, compatibility, nvtxExtModuleInfo_t, compatId);
SAME_VALUE(offsetof(Extension, segments), offsetof(nvtxExtModuleInfo_t, segments));
SAME_FIELD(ExtensionSegment, slots, nvtxExtModuleSegment_t, functionSlots);
SAME_VALUE(payload_extension, NVTX_EXT_PAYLOAD_MODULEID);
SAME_VALUE(payload_compatibility, NVTX_EXT_PAYLOAD_COMPATID);
SAME_VALUE(push_payload, NVTX3EXT_CBID_nvtxRangePushPayload);
SAME_VALUE(end_payload, NVTX3EXT_CBID_nvtxRangeEndPayload);

}  // namespace wattline::nvtx
