// The part of NVTX 3's tool interface that the probe uses. The tests hold it against NVIDIA's headers.
#pragma once

#include <cstddef>
#include <cstdint>

namespace wattline::nvtx {

using Function = void (*)();

/// What `get_export_table(callbacks_table)` gives.
struct Callbacks {
  std::size_t struct_size;
  /// `last_index` is that of the table's last slot.
  int (*module_table)(int module, Function*** table, unsigned* last_index);
};
using GetExportTable = const void* (*)(std::uint32_t id);
inline constexpr std::uint32_t callbacks_table = 1;

inline constexpr int core_module = 1;
enum CoreSlot : unsigned { start_ex = 4, start_a, start_w, range_end, push_ex, push_a, push_w, range_pop };

inline constexpr int domains_module = 5;
enum DomainSlot : unsigned {
  domain_start = 2,
  domain_end,
  domain_push,
  domain_pop,
  register_a = 10,
  register_w,
  create_domain_a,
  create_domain_w,
};

enum MessageType : std::int32_t { ascii_message = 1, wide_message = 2, registered_message = 3 };

struct EventAttributes {
  std::uint16_t version;
  std::uint16_t size;
  std::uint32_t unread[7];
  std::int32_t message_type;
  const void* message;
};

struct ExtensionSegment {
  std::size_t id;
  std::size_t slot_count;
  std::intptr_t* slots;
};

struct Extension {
  std::uint16_t nvtx_version;
  std::uint16_t struct_size;
  std::uint16_t module;
  std::uint16_t compatibility;
  std::size_t segment_count;
  ExtensionSegment* segments;
};

inline constexpr std::uint16_t payload_extension = 2;
inline constexpr std::uint16_t payload_compatibility = 0x0104;
enum PayloadSlot : unsigned { push_payload = 3, pop_payload, start_payload, end_payload };

}  // namespace wattline::nvtx
