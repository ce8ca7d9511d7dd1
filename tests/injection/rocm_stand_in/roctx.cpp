// A stand-in for ROCTx, which prints each call. With TELLS_SDK it is librocprofiler-sdk-roctx, and without it
// the older libroctx64.
#include <cstdio>

#include "driver.hpp"

namespace {

using Call = rocprofiler_callback_tracing_marker_api_data_t;

int level = 0;
std::uint64_t last_id = 1000;

void tell_sdk([[maybe_unused]] int operation, [[maybe_unused]] Call call,
              [[maybe_unused]] std::uint64_t id = 0) {
#ifdef TELLS_SDK
  wattline::rocm_stand_in::call_marker(operation, ROCPROFILER_CALLBACK_PHASE_ENTER, call);
  call.retval.roctx_range_id_t_retval = id;
  wattline::rocm_stand_in::call_marker(operation, ROCPROFILER_CALLBACK_PHASE_EXIT, call);
#endif
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): roctx.h names these.
extern "C" {

int roctxRangePushA(const char* message) {
  std::printf("roctx push %s\n", message);
  tell_sdk(ROCPROFILER_MARKER_CORE_API_ID_roctxRangePushA, {.args = {.roctxRangePushA = {message}}});
  return level++;
}

int roctxRangePop() {
  std::printf("roctx pop\n");
  tell_sdk(ROCPROFILER_MARKER_CORE_API_ID_roctxRangePop, {});
  return level == 0 ? -1 : --level;
}

std::uint64_t roctxRangeStartA(const char* message) {
  std::printf("roctx start %s\n", message);
  tell_sdk(ROCPROFILER_MARKER_CORE_API_ID_roctxRangeStartA, {.args = {.roctxRangeStartA = {message}}},
           ++last_id);
  return last_id;
}

void roctxRangeStop(std::uint64_t id) {
  std::printf("roctx stop %d\n", static_cast<int>(id));
  tell_sdk(ROCPROFILER_MARKER_CORE_API_ID_roctxRangeStop, {.args = {.roctxRangeStop = {id}}});
}
}
// NOLINTEND(readability-identifier-naming)
