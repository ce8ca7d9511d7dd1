#pragma once

#include <optional>
#include <string_view>

#include "formats/table/header.hpp"

namespace wattline::formats {

enum class TableTool { nvprof, nsys, rocprof };

/// Where a profiler's CSV has what. Its reports and versions differ in which columns they have.
struct TraceColumns {
  using Position = std::optional<std::size_t>;

  TableTool tool = TableTool::nsys;
  std::size_t name = 0;
  std::size_t start = 0;
  std::size_t end = 0;
  bool end_is_duration = false;
  Position device;
  Position destination;  ///< Of a copy, whose `device` is its source.
  Position stream;
  Position process;
  Position thread;
  Position rank;
  Position correlation;
  Position launch_time;
  Position domain;
  bool repeats_rows = false;  ///< A kernel has a row for each counter.
};

/// Nothing for a header that is no timeline's.
std::optional<TraceColumns> find_trace_columns(const Header& header);

std::string_view name_of(TableTool tool);

}  // namespace wattline::formats
