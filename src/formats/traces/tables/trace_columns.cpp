#include "formats/traces/tables/trace_columns.hpp"

#include <array>

namespace wattline::formats {
namespace {

/// rocprofv3's kernel, copy, marker and API traces and its counter files, and the kernels of earlier
/// rocprofs.
std::optional<TraceColumns> rocprof_columns(const Header& header) {
  const auto name = header.find({"kernel_name", "kernelname", "function", "direction"});
  const auto start = header.find({"start_timestamp", "beginns"});
  const auto end = header.find({"end_timestamp", "endns"});
  if (!name || !start || !end) return std::nullopt;
  return TraceColumns{.tool = TableTool::rocprof,
                      .name = *name,
                      .start = *start,
                      .end = *end,
                      .device = header.find({"agent_id", "source_agent_id", "gpu_id"}),
                      .destination = header.find({"destination_agent_id"}),
                      .stream = header.find({"queue_id", "stream_id"}),
                      .process = header.find({"process_id", "pid"}),
                      .thread = header.find({"thread_id", "tid"}),
                      .correlation = header.find({"correlation_id"}),
                      .domain = header.find({"domain"}),
                      .repeats_rows = header.find({"counter_name"}).has_value()};
}

/// The GPU and API traces of nvprof, and the reports of nsys whose names end in "trace".
std::optional<TraceColumns> nvidia_columns(const Header& header) {
  const auto name = header.find({"name", "kernel_name", "event"});
  const auto start = header.find({"start", "kernel_start", "orig_start"});
  const auto duration = header.find({"duration", "kernel_dur", "orig_duration"});
  if (!name || !start || !duration) return std::nullopt;
  const bool is_nsys = header.find({"corrid", "strm", "pid"}).has_value();
  // A table of regions may have a duration too, but not in place of its end.
  const bool is_api_trace = header.columns.size() == 3 && !header.columns[*start].unit.empty();
  if (!is_nsys && !is_api_trace && !header.find({"grid_x", "correlation_id"})) return std::nullopt;
  if (header.find({"end"}) && !header.find({"tid", "starttid", "start_tid", "rangeid"})) return std::nullopt;
  return TraceColumns{.tool = is_nsys ? TableTool::nsys : TableTool::nvprof,
                      .name = *name,
                      .start = *start,
                      .end = *duration,
                      .end_is_duration = true,
                      .device = header.find({"device", "devid"}),
                      .stream = header.find({"strm", "stream"}),
                      .process = header.find({"pid"}),
                      .thread = header.find({"tid", "starttid", "start_tid"}),
                      .rank = header.find({"rank"}),
                      .correlation = header.find({"corrid", "correlation_id"}),
                      .launch_time = header.find({"api_start"})};
}

}  // namespace

std::optional<TraceColumns> find_trace_columns(const Header& header) {
  const auto columns = rocprof_columns(header);
  return columns ? columns : nvidia_columns(header);
}

std::string_view name_of(TableTool tool) {
  constexpr std::array<std::string_view, 3> names{"nvprof", "Nsight Systems", "rocprof"};
  return names.at(static_cast<std::size_t>(tool));
}

}  // namespace wattline::formats
