#include "formats/traces/tables/trace_table.hpp"

#include <algorithm>
#include <set>

#include "base/formatted.hpp"
#include "formats/table/time_reader.hpp"
#include "formats/text/characters.hpp"
#include "formats/text/units.hpp"
#include "formats/traces/span_edges.hpp"
#include "formats/traces/tables/trace_rows.hpp"
#include "formats/traces/trace_builder.hpp"

namespace wattline::formats {
namespace {

using Role = TraceRow::Role;

/// As a spreadsheet saves a long number: "8.1097E+14".
bool is_rounded(std::string_view nanoseconds) {
  const auto mark = nanoseconds.find_first_of("eE");
  if (mark == std::string_view::npos) return false;
  const auto exponent =
      parse_double(nanoseconds.substr(mark + 1).substr(nanoseconds[mark + 1] == '+' ? 1 : 0));
  return exponent.value_or(0) > static_cast<double>(mark + 1);
}

/// These tools name a file after the run and then the report, as in "238_kernel_trace.csv".
std::string session_of(const std::string& file) {
  const std::size_t folder = file.rfind('/') + 1;
  std::size_t end = std::string::npos;
  for (const char* report :
       {"cuda_", "nvtx_", "mpi_event_", "osrt_", "gputrace", "cudaapitrace", "nvtxpptrace", "kernexectrace",
        "gpu_trace", "api_trace", "kernel_trace", "memory_copy_", "marker_api_", "hip_api_", "hsa_api_",
        "rccl_api_", "counter_collection"}) {
    const std::size_t at = file.rfind(report);
    if (at >= folder) end = std::min(end, at);
  }
  if (end == std::string::npos || end == folder) return "";
  return std::filesystem::absolute(file.substr(0, end)).lexically_normal().string();
}

/// Reads all the tables of a file: nsys prints its reports one after the other, and nvprof its processes.
class TraceTableReader {
 public:
  explicit TraceTableReader(TableReader& table)
      : table_(table),
        builder_(table.file()),
        header_(table.header()),
        columns_(find_trace_columns(header_)) {}

  Trace read() && {
    const TableTool tool = columns_.value_or(TraceColumns{}).tool;
    while (table_.next()) {
      if (table_.repeated_headers() != repeated_headers_) start_table(table_.header());
      repeated_headers_ = table_.repeated_headers();
      if (!columns_ || !read_row(*columns_)) read_other_line();
    }
    Trace& trace = builder_.trace();
    table_.finish(trace.warnings);
    add_paired_edges(std::move(edges_), trace);
    const auto extent = extent_of(trace);
    if (!extent)
      throw Error::in_file(trace.file, "has a header but no whole row with times", "export it again");
    trace.tool = name_of(tool);
    trace.clock = tool == TableTool::rocprof ? TraceClock::boot : TraceClock::profiler_start;
    if (extent->start >= earliest_unix_time) trace.clock = TraceClock::unix_time;
    trace.session = trace.tool + ":" + session_of(trace.file);
    trace.complete = !table_.cut();
    return std::move(trace);
  }

 private:
  void start_table(Header header) {
    header_ = std::move(header);
    columns_ = find_trace_columns(header_);
    ++tables_;
  }

  /// A line without times: a header, a row of units, a message, or a row of a summary or a damaged one.
  void read_other_line() {
    std::vector<std::string_view> cells;
    cells.reserve(table_.width());
    for (std::size_t column = 0; column < table_.width(); ++column) cells.push_back(table_.cell(column));
    const bool has_number = std::ranges::any_of(cells, starts_with_digit);
    if (!has_number && columns_ && time_unit_named(table_.cell(columns_->start))) {
      for (Column& column : header_.columns) column.unit.clear();
      adopt_units_row(header_, cells);
      return;
    }
    if (!has_number && cells.size() > 2) {
      Header header = header_from(cells);
      if (find_trace_columns(header) || header.find({"time", "total_time", "total", "calls", "count"}))
        return start_table(std::move(header));
    }
    if (columns_ && has_number)
      table_.skip_row(table_.cell(columns_->name).empty() ? "the row has no name"
                                                          : "the row has no usable times, or too many cells",
                      "export the trace again");
  }

  bool read_row(const TraceColumns& columns) {
    if (table_.width() > header_.columns.size() || table_.cell(columns.name).empty()) return false;
    const auto start = time_in(columns.start, columns);
    if (!start) return false;
    TraceRow row = read_trace_row(table_, columns);
    if (row.role == Role::no_work) return true;
    auto end = row.role == Role::span ? time_in(columns.end, columns) : start;
    if (end && columns.end_is_duration && row.role == Role::span) end = sum_of_times(*start, *end);
    if (!end || *end < *start) return false;
    // nvprof has a table for each process, and no column that names it.
    if (columns.tool == TableTool::nvprof && tables_ > 1) row.track.process = std::to_string(tables_);
    note_device(row);
    Span span{{*start, *end}, builder_.name(row.name), builder_.track(row.track), row.correlation};
    if (columns.launch_time) add_launch(span, row.track, time_in(*columns.launch_time, columns));
    auto& spans = builder_.trace().spans;
    if (row.role != Role::span) {
      edges_.push_back({span, row.role == Role::range_start});
    } else if (!columns.repeats_rows || counted_.emplace(span.track, span.when.start).second) {
      spans.push_back(span);
    }
    return true;
  }

  void note_device(const TraceRow& row) {
    if (row.track.device && devices_.insert(*row.track.device).second)
      builder_.trace().devices.push_back({*row.track.device, std::string(row.device_name)});
  }

  /// For a report that has a launch and its kernel in one row, and no id.
  void add_launch(Span& kernel, const Track& stream, std::optional<Nanos> time) {
    if (!time) return;
    constexpr std::uint64_t beyond_real_ids = std::uint64_t{1} << 62U;
    auto& spans = builder_.trace().spans;
    kernel.correlation = beyond_real_ids + spans.size();
    const std::uint32_t thread = builder_.track({.process = stream.process, .thread = stream.thread});
    spans.push_back({{*time, *time}, Span::unnamed, thread, kernel.correlation});
  }

  std::optional<Nanos> time_in(std::size_t column, const TraceColumns& columns) {
    const auto number = table_.number(column);
    if (!number) return std::nullopt;
    std::string_view unit_name = number->unit.empty() ? header_.columns[column].unit : number->unit;
    if (unit_name.empty() && columns.tool == TableTool::rocprof) unit_name = "ns";
    if (unit_name.empty()) {
      throw table_.error(formatted("the time {} has no unit", excerpt(table_.cell(column))),
                         "keep the row of units below the header, or name the column like 'Start (ns)'");
    }
    const auto unit = time_unit_named(unit_name);
    if (unit == 1 && is_rounded(number->digits)) {
      throw table_.error(formatted("the time {} has lost its last digits", excerpt(table_.cell(column))),
                         "give the file as the profiler wrote it, not as a spreadsheet saved it");
    }
    return unit ? exact_time(number->digits, *unit) : std::nullopt;
  }

  TableReader& table_;
  TraceBuilder builder_;
  Header header_;
  std::optional<TraceColumns> columns_;  ///< Unset within a table that is no timeline.
  std::size_t tables_ = 1;
  std::size_t repeated_headers_ = 0;
  std::vector<SpanEdge> edges_;
  std::set<std::string> devices_;
  std::set<std::pair<std::uint32_t, Nanos>> counted_;
};

}  // namespace

std::optional<Trace> read_trace_table(LineReader& lines) {
  auto layout =
      find_table(lines, [](const Header& header) { return find_trace_columns(header).has_value(); });
  if (!layout) return std::nullopt;
  TableReader table(lines, std::move(*layout));
  return TraceTableReader(table).read();
}

}  // namespace wattline::formats
