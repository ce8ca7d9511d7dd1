// A CUPTI that behaves as its header says: one subscriber, the wall clock unless it is given another, and
// buffers that it keeps while any of their work is unfinished.
//
// WATTLINE_STAND_IN_CUPTI_VERSION, _TAKEN (another tool has subscribed), _DROPPED and _EARLY_NS (of the
// device's clock) make it misbehave.

#include <cupti.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <list>
#include <mutex>
#include <set>
#include <string>

#include "traced_driver.hpp"

using namespace wattline::stand_in;

namespace {

/// All records take the same room, which only CUPTI itself may know.
union Slot {
  CUpti_Activity any;
  CUpti_ActivityKernel10 kernel;
  CUpti_ActivityMemcpy6 copy;
  CUpti_ActivityMemset4 fill;
  CUpti_ActivityMemcpyPtoP4 peer_copy;
};

struct Buffer {
  std::uint8_t* bytes = nullptr;
  std::size_t size = 0;
  std::size_t used = 0;
  std::int64_t finished_at = 0;
};

struct DriverCall {
  CUpti_CallbackId id;
  const char* name;
  CUpti_ActivityKind kind;
};

/// By `Call`.
constexpr std::array<DriverCall, 5> calls{{
    {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, "cuLaunchKernel", CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL},
    {CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch, "cuGraphLaunch", CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL},
    {CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoDAsync_v2, "cuMemcpyHtoDAsync_v2", CUPTI_ACTIVITY_KIND_MEMCPY},
    {CUPTI_DRIVER_TRACE_CBID_cuMemsetD8Async, "cuMemsetD8Async", CUPTI_ACTIVITY_KIND_MEMSET},
    {CUPTI_DRIVER_TRACE_CBID_cuMemcpyPeerAsync, "cuMemcpyPeerAsync", CUPTI_ACTIVITY_KIND_MEMCPY2},
}};

std::int64_t setting(const char* name, std::int64_t otherwise = 0) {
  const char* value = std::getenv((std::string("WATTLINE_STAND_IN_CUPTI_") + name).c_str());
  return value != nullptr ? std::stoll(value) : otherwise;
}

std::uint64_t wall_clock() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

struct Cupti final : DriverObserver {
  std::mutex mutex;
  CUpti_CallbackFunc on_call = nullptr;
  std::set<CUpti_CallbackId> watched;
  std::set<CUpti_ActivityKind> enabled;
  CUpti_BuffersCallbackRequestFunc on_wanted = nullptr;
  CUpti_BuffersCallbackCompleteFunc on_done = nullptr;
  std::int64_t clock_offset = static_cast<std::int64_t>(wall_clock()) - monotonic_ns();
  std::int64_t early_ns = setting("EARLY_NS");
  std::atomic<std::size_t> dropped = setting("DROPPED");
  std::uint32_t correlation = 0;
  std::list<Buffer> buffers;

  std::uint32_t enter(Call call) override {
    std::unique_lock lock(mutex);
    const DriverCall& called = calls.at(static_cast<std::size_t>(call));
    CUpti_CallbackData data{.functionName = called.name, .correlationId = correlation += 3};
    const CUpti_CallbackFunc callback = watched.contains(called.id) ? on_call : nullptr;
    lock.unlock();
    for (const CUpti_ApiCallbackSite site : {CUPTI_API_ENTER, CUPTI_API_EXIT}) {
      data.callbackSite = site;
      if (callback != nullptr) callback(nullptr, CUPTI_CB_DOMAIN_DRIVER_API, called.id, &data);
    }
    return data.correlationId;
  }

  void queued(Call call, std::uint32_t id, std::uint32_t device, const Work& work) override {
    const std::lock_guard lock(mutex);
    const CUpti_ActivityKind kind = calls.at(static_cast<std::size_t>(call)).kind;
    if (!enabled.contains(kind)) return;
    if (buffers.empty() || buffers.back().used + sizeof(Slot) > buffers.back().size) {
      std::size_t most_records = 0;
      Buffer& added = buffers.emplace_back();
      on_wanted(&added.bytes, &added.size, &most_records);
    }
    Buffer& buffer = buffers.back();
    auto* slot = new (buffer.bytes + buffer.used) Slot{.kernel = {}};
    buffer.used += sizeof(Slot);
    buffer.finished_at = std::max(buffer.finished_at, work.end);
    slot->any.kind = kind;
    with_record(*slot, [&](auto& record) {
      record.start = work.start + clock_offset - early_ns;
      record.end = work.end + clock_offset - early_ns;
      record.deviceId = device;
      record.streamId = 7;
      record.correlationId = id;
    });
    if (kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) slot->kernel.name = work.symbol;
    if (kind == CUPTI_ACTIVITY_KIND_MEMCPY) slot->copy.copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD;
  }

  template <typename Use>
  static void with_record(Slot& slot, Use use) {
    if (slot.any.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) use(slot.kernel);
    if (slot.any.kind == CUPTI_ACTIVITY_KIND_MEMCPY) use(slot.copy);
    if (slot.any.kind == CUPTI_ACTIVITY_KIND_MEMSET) use(slot.fill);
    if (slot.any.kind == CUPTI_ACTIVITY_KIND_MEMCPY2) use(slot.peer_copy);
  }

  /// The newest first, since no order is promised.
  void flush(bool forced) {
    std::list<Buffer> ready;
    std::unique_lock lock(mutex);
    const std::int64_t now = monotonic_ns();
    for (auto buffer = buffers.begin(); buffer != buffers.end();) {
      const auto next = std::next(buffer);
      if (forced || buffer->finished_at <= now) ready.splice(ready.begin(), buffers, buffer);
      buffer = next;
    }
    lock.unlock();
    for (const Buffer& buffer : ready) {
      for (std::size_t at = 0; at < buffer.used; at += sizeof(Slot)) {
        with_record(*reinterpret_cast<Slot*>(buffer.bytes + at), [&](auto& record) {
          if (static_cast<std::int64_t>(record.end) - clock_offset > now) record.start = record.end = 0;
        });
      }
      on_done(nullptr, 0, buffer.bytes, buffer.size, buffer.used);
    }
  }
};

/// Never destroyed, since a tool's thread may outlive main.
Cupti& cupti() {
  static auto* const instance = new Cupti;
  return *instance;
}

template <typename Change>
CUptiResult locked(Change change) {
  const std::lock_guard lock(cupti().mutex);
  change(cupti());
  return CUPTI_SUCCESS;
}

}  // namespace

CUptiResult cuptiGetVersion(std::uint32_t* version) {
  *version = static_cast<std::uint32_t>(setting("VERSION", CUPTI_API_VERSION));
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult /*result*/, const char** text) {
  *text = "CUPTI_ERROR_UNKNOWN";
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* subscriber, CUpti_CallbackFunc callback, void* /*user*/) {
  if (cupti().on_call != nullptr || setting("TAKEN") != 0)
    return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  *subscriber = reinterpret_cast<CUpti_SubscriberHandle>(&cupti());
  observe_driver(&cupti());
  return locked([&](Cupti& state) { state.on_call = callback; });
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle /*subscriber*/) {
  return locked([](Cupti& state) { state.on_call = nullptr; });
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, std::uint32_t id, const char** name) {
  const auto* call = std::ranges::find(calls, id, &DriverCall::id);
  *name = domain == CUPTI_CB_DOMAIN_DRIVER_API && call != calls.end() ? call->name : nullptr;
  return *name != nullptr ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiEnableCallback(std::uint32_t on, CUpti_SubscriberHandle, CUpti_CallbackDomain,
                                CUpti_CallbackId id) {
  return locked([&](Cupti& state) {
    state.watched.erase(id);
    if (on != 0) state.watched.insert(id);
  });
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc clock) {
  // Too late once a kind is enabled.
  return locked([&](Cupti& state) {
    const auto offset = static_cast<std::int64_t>(clock()) - monotonic_ns();
    if (state.enabled.empty()) state.clock_offset = std::abs(offset) < 1'000'000'000 ? 0 : offset;
  });
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc on_wanted,
                                           CUpti_BuffersCallbackCompleteFunc on_done) {
  return locked([&](Cupti& state) {
    state.on_wanted = on_wanted;
    state.on_done = on_done;
  });
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  // That kind makes kernels run one at a time.
  if (kind == CUPTI_ACTIVITY_KIND_KERNEL) std::abort();
  return locked([&](Cupti& state) { state.enabled.insert(kind); });
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
  return locked([&](Cupti& state) { state.enabled.erase(kind); });
}

CUptiResult cuptiActivityFlushAll(std::uint32_t flag) {
  cupti().flush(flag == CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t used, CUpti_Activity** record) {
  std::uint8_t* next = *record == nullptr ? buffer : reinterpret_cast<std::uint8_t*>(*record) + sizeof(Slot);
  if (next >= buffer + used) return CUPTI_ERROR_MAX_LIMIT_REACHED;
  *record = reinterpret_cast<CUpti_Activity*>(next);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext, std::uint32_t, std::size_t* dropped) {
  *dropped = cupti().dropped.exchange(0);
  return CUPTI_SUCCESS;
}
