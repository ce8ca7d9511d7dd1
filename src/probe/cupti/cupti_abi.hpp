// The part of CUPTI that the probe uses, so that it builds without the toolkit. The tests hold it against
// NVIDIA's headers. Each version of a record has so far only added fields at its end.
#pragma once

#include <cstddef>
#include <cstdint>

namespace wattline::cupti {

using Result = std::uint32_t;
inline constexpr Result success = 0;
inline constexpr Result not_initialized = 15;
inline constexpr Result already_subscribed = 39;

/// From CUDA 13 on, this is major * 10000 + minor * 100 + patch. Later majors may lay records out anew.
inline constexpr std::uint32_t first_unknown_version = 140000;

enum Kind : std::uint32_t { copy_kind = 1, fill_kind = 2, concurrent_kernel_kind = 10, peer_copy_kind = 22 };
inline constexpr std::uint32_t flush_forced = 1;

struct alignas(8) Record {
  Kind kind;
};

struct KernelRecord {
  Kind kind;
  std::uint32_t unread_configuration[3];
  std::uint64_t start;
  std::uint64_t end;
  std::uint64_t unread_completed;
  std::uint32_t device;
  std::uint32_t context;
  std::uint32_t stream;
  std::uint32_t unread_shape[10];
  std::uint32_t correlation;
  std::int64_t unread_grid;
  const char* name;
};

/// Fills begin the same way, but for `direction`.
struct CopyRecord {
  Kind kind;
  std::uint8_t direction;
  std::uint64_t bytes;
  std::uint64_t start;
  std::uint64_t end;
  std::uint32_t device;
  std::uint32_t context;
  std::uint32_t stream;
  std::uint32_t correlation;
};

struct PeerCopyRecord {
  Kind kind;
  std::uint64_t bytes;
  std::uint64_t start;
  std::uint64_t end;
  std::uint32_t device;
  std::uint32_t context;
  std::uint32_t stream;
  std::uint32_t unread_ends[4];
  std::uint32_t correlation;
};

enum Domain : std::uint32_t { driver_domain = 1, runtime_domain = 2 };
inline constexpr std::uint32_t call_entry = 0;

struct CallData {
  std::uint32_t site;
  const void* unread_call[5];
  std::uint32_t unread_context;
  std::uint64_t* unread_data;
  std::uint32_t correlation;
};

using Subscriber = void*;
using OnCall = void (*)(void* user, Domain domain, std::uint32_t call, const void* data);
using OnBufferWanted = void (*)(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records);
using OnBufferDone = void (*)(void* context, std::uint32_t stream, std::uint8_t* buffer, std::size_t bytes,
                              std::size_t used);

// X(member, symbol, parameters)
#define WATTLINE_CUPTI_FUNCTIONS(X)                                                      \
  X(version, cuptiGetVersion, (std::uint32_t*))                                          \
  X(result_text, cuptiGetResultString, (Result, const char**))                           \
  X(subscribe, cuptiSubscribe, (Subscriber*, OnCall, void*))                             \
  X(unsubscribe, cuptiUnsubscribe, (Subscriber))                                         \
  X(call_name, cuptiGetCallbackName, (Domain, std::uint32_t, const char**))              \
  X(watch_call, cuptiEnableCallback, (std::uint32_t, Subscriber, Domain, std::uint32_t)) \
  X(set_clock, cuptiActivityRegisterTimestampCallback, (std::uint64_t (*)()))            \
  X(set_buffers, cuptiActivityRegisterCallbacks, (OnBufferWanted, OnBufferDone))         \
  X(enable, cuptiActivityEnable, (Kind))                                                 \
  X(disable, cuptiActivityDisable, (Kind))                                               \
  X(flush, cuptiActivityFlushAll, (std::uint32_t))                                       \
  X(next_record, cuptiActivityGetNextRecord, (std::uint8_t*, std::size_t, Record**))     \
  X(take_dropped, cuptiActivityGetNumDroppedRecords, (void*, std::uint32_t, std::size_t*))

struct Api {
// NOLINTNEXTLINE(bugprone-macro-parentheses): these are a declaration's parts.
#define WATTLINE_MEMBER(member, symbol, parameters) Result(*member) parameters;
  WATTLINE_CUPTI_FUNCTIONS(WATTLINE_MEMBER)
#undef WATTLINE_MEMBER
};

}  // namespace wattline::cupti
