#include "probe/rocm/records.hpp"

#include <atomic>
#include <span>

#include "probe/rocm/names.hpp"
#include "probe/services.hpp"
#include "wire/ticks.hpp"

namespace wattline::probe::rocm {
namespace {

/// What turns the SDK's times, which by default count a suspended machine's too, into CLOCK_MONOTONIC.
std::int64_t clock_offset() {
  std::int64_t offset = 0;
  std::uint64_t tightest = UINT64_MAX;
  for (int attempt = 0; attempt < 5; ++attempt) {
    rocprofiler_timestamp_t theirs = 0;
    const std::uint64_t before = wire::read_ticks(wire::TickSource::monotonic);
    sdk.get_timestamp(&theirs);
    const std::uint64_t width = wire::read_ticks(wire::TickSource::monotonic) - before;
    if (width >= tightest) continue;
    tightest = width;
    offset = static_cast<std::int64_t>(before + width / 2 - theirs);
  }
  return offset;
}

/// False where the SDK got no times, or names no known GPU.
template <typename Record>
bool add(const Record& record, const char* name, const char* device, std::uint32_t stream,
         std::int64_t offset) {
  if (device == nullptr || record.start_timestamp == 0 || record.end_timestamp < record.start_timestamp)
    return false;
  services()->add_span({.name = name,
                        .device = device,
                        .stream = stream,
                        .launch = static_cast<std::uint32_t>(record.correlation_id.external.value),
                        .start = static_cast<std::int64_t>(record.start_timestamp) + offset,
                        .end = static_cast<std::int64_t>(record.end_timestamp) + offset});
  return true;
}

bool add_kernel(const rocprofiler_buffer_tracing_kernel_dispatch_record_t& record, std::int64_t offset) {
  const rocprofiler_kernel_dispatch_info_t& dispatch = record.dispatch_info;
  return add(record, symbol_of(dispatch.kernel_id), device_of(dispatch.agent_id),
             static_cast<std::uint32_t>(dispatch.queue_id.handle), offset);
}

/// A copy between two GPUs counts for its source.
bool add_copy(const rocprofiler_buffer_tracing_memory_copy_record_t& record, std::int64_t offset) {
  const char* from = device_of(record.src_agent_id);
  const char* to = device_of(record.dst_agent_id);
  // Copies belong to no queue, so each direction gets a stream of its own.
  if (from == nullptr) return to == nullptr || add(record, "[ROCm memcpy HtoD]", to, UINT32_MAX, offset);
  if (to == nullptr) return add(record, "[ROCm memcpy DtoH]", from, UINT32_MAX - 1, offset);
  return add(record, from == to ? "[ROCm memcpy DtoD]" : "[ROCm memcpy PtoP]", from, UINT32_MAX - 2, offset);
}

}  // namespace

void take_records(rocprofiler_context_id_t /*context*/, rocprofiler_buffer_id_t /*buffer*/,
                  rocprofiler_record_header_t** headers, std::size_t count, void* /*data*/,
                  std::uint64_t dropped_so_far) {
  static std::atomic<std::uint64_t> dropped_before = 0;
  const std::uint64_t known = dropped_before.exchange(dropped_so_far);
  std::uint64_t lost = dropped_so_far >= known ? dropped_so_far - known : dropped_so_far;

  const std::int64_t offset = clock_offset();
  for (const rocprofiler_record_header_t* header : std::span(headers, count)) {
    if (header->category != ROCPROFILER_BUFFER_CATEGORY_TRACING) continue;
    if (header->kind == ROCPROFILER_BUFFER_TRACING_KERNEL_DISPATCH) {
      lost += !add_kernel(*static_cast<rocprofiler_buffer_tracing_kernel_dispatch_record_t*>(header->payload),
                          offset);
    } else if (header->kind == ROCPROFILER_BUFFER_TRACING_MEMORY_COPY) {
      lost +=
          !add_copy(*static_cast<rocprofiler_buffer_tracing_memory_copy_record_t*>(header->payload), offset);
    }
  }
  if (lost > 0) services()->tell(wire::Fact::dropped_spans, lost);
}

}  // namespace wattline::probe::rocm
