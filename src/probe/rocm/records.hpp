#pragma once

#include <cstddef>
#include <cstdint>

#include "probe/rocm/sdk.hpp"

namespace wattline::probe::rocm {

/// The buffer's callback: turns finished kernels and copies into spans.
void take_records(rocprofiler_context_id_t context, rocprofiler_buffer_id_t buffer,
                  rocprofiler_record_header_t** headers, std::size_t count, void* data,
                  std::uint64_t dropped_so_far);

}  // namespace wattline::probe::rocm
