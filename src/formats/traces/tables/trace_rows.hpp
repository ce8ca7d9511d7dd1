#pragma once

#include <string_view>

#include "formats/table/table_reader.hpp"
#include "formats/traces/tables/trace_columns.hpp"
#include "formats/traces/trace.hpp"

namespace wattline::formats {

/// What a row of a profiler's CSV says, apart from its times. The text is valid until the next row.
struct TraceRow {
  enum class Role {
    span,
    range_start,
    range_end,
    no_work,  ///< A mark, a page fault or a call to the profiler.
  };

  Role role = Role::span;
  std::string name;
  Track track;
  std::string_view device_name;
  std::uint64_t correlation = 0;
};

TraceRow read_trace_row(const TableReader& table, const TraceColumns& columns);

/// "Agent 2" and "2" are "2", as versions of rocprofv3 differ in that; "GPU 0" stays.
std::string_view agent_label(std::string_view cell);

}  // namespace wattline::formats
