#include "formats/traces/tables/trace_rows.hpp"

#include <limits>

#include "base/text.hpp"

namespace wattline::formats {
namespace {

using Role = TraceRow::Role;

std::string_view cell_at(const TableReader& table, TraceColumns::Position column) {
  return column ? table.cell(*column) : "";
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text = trim(text.substr(prefix.size()));
  return true;
}

/// Takes the number off "copy(float*) [1099]" or "Tesla V100 (0)".
std::optional<std::int64_t> take_last_number(std::string_view& text, std::string_view opening, char closing) {
  const auto at = text.rfind(opening);
  if (at == std::string_view::npos || !text.ends_with(closing)) return std::nullopt;
  const auto digits = text.substr(at + opening.size());
  const auto number = parse_integer(digits.substr(0, digits.size() - 1));
  if (number) text = text.substr(0, at);
  return number;
}

void read_nvidia_device(std::string_view cell, TraceRow& row) {
  if (cell.empty() || cell == "-") return;
  const auto number = take_last_number(cell, " (", ')');
  row.track.device = number ? std::to_string(*number) : std::string(cell);
  if (number) row.device_name = cell;
}

std::string_view read_nvprof_name(std::string_view name, TraceRow& row) {
  if (!row.track.device) {
    if (name.starts_with("[Marker]")) row.role = Role::no_work;
    if (take_prefix(name, "[Range start]")) row.role = Role::range_start;
    if (take_prefix(name, "[Range end]")) row.role = Role::range_end;
    if (row.role != Role::span) return name;
  }
  if (name.starts_with("[Unified Memory") && !contains(name, "Memcpy")) row.role = Role::no_work;
  // A launch reads "cudaLaunchKernel (copy(float*) [1099])", and its kernel "copy(float*) [1099]".
  const bool is_launch = !row.track.device && name.ends_with("])");
  if (is_launch) name.remove_suffix(1);
  const auto correlation = take_last_number(name, " [", ']');
  if (correlation && row.correlation == 0) row.correlation = *correlation;
  return is_launch ? name.substr(0, name.find(" (")) : name;
}

void read_rocprof_row(const TableReader& table, const TraceColumns& columns, TraceRow& row) {
  std::string_view name = table.cell(columns.name);
  if (columns.device) row.track.device = agent_label(table.cell(*columns.device));
  if (columns.destination) {
    take_prefix(name, "MEMORY_COPY_");
    if (name == "HOST_TO_DEVICE") row.track.device = agent_label(table.cell(*columns.destination));
    if (name == "HOST_TO_HOST") row.role = Role::no_work;
    row.name = "MEMORY_COPY_";
  }
  const bool is_instant = table.cell(columns.start) == table.cell(columns.end);
  if (cell_at(table, columns.domain).starts_with("MARKER_") && (is_instant || name.starts_with("roctx")))
    row.role = Role::no_work;
  for (const std::string_view descriptor : {" [clone .kd]", " (.kd)"}) {
    if (name.ends_with(descriptor)) name.remove_suffix(descriptor.size());
  }
  row.name += name;
}

}  // namespace

std::string_view agent_label(std::string_view cell) {
  take_prefix(cell, "Agent ");
  return cell;
}

TraceRow read_trace_row(const TableReader& table, const TraceColumns& columns) {
  TraceRow row{.track = {.process = std::string(cell_at(table, columns.process)),
                         .thread = std::string(cell_at(table, columns.thread)),
                         .stream = std::string(cell_at(table, columns.stream))}};
  row.correlation = parse_integer(cell_at(table, columns.correlation)).value_or(0);
  const auto rank = parse_integer(cell_at(table, columns.rank)).value_or(-1);
  if (rank >= 0 && rank <= std::numeric_limits<int>::max()) row.track.rank = static_cast<int>(rank);
  if (columns.tool == TableTool::rocprof) {
    read_rocprof_row(table, columns, row);
  } else {
    read_nvidia_device(cell_at(table, columns.device), row);
    std::string_view name = table.cell(columns.name);
    if (columns.tool == TableTool::nvprof) name = read_nvprof_name(name, row);
    // nsys writes an NVTX range as "domain:name", and the default domain has no name.
    if (columns.tool == TableTool::nsys && !row.track.device) take_prefix(name, ":");
    row.name = name;
  }
  row.track.nests = !row.track.device;
  return row;
}

}  // namespace wattline::formats
