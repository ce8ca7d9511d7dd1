#include "formats/traces/tables/agent_info.hpp"

#include <system_error>

#include "base/formatted.hpp"
#include "base/text.hpp"
#include "formats/table/table_reader.hpp"

namespace wattline::formats {
namespace {

std::string_view cell_named(const TableReader& table, std::string_view key) {
  const auto column = table.header().find({key});
  return column ? table.cell(*column) : "";
}

/// The location is the kernel driver's: bus, device and function in 16 bits.
std::string pci_address_in(const TableReader& table) {
  const auto domain = parse_integer(cell_named(table, "domain"));
  const auto location = parse_integer(cell_named(table, "location_id"));
  if (!domain || !location) return "";
  return formatted("{:04x}:{:02x}:{:02x}.{:x}", *domain, *location / 256, *location % 256 / 8, *location % 8);
}

}  // namespace

std::optional<Trace> read_agent_info(LineReader& lines) {
  auto layout = find_table(
      lines, [](const Header& header) { return header.find({"node_id"}) && header.find({"agent_type"}); });
  if (!layout) return std::nullopt;
  TableReader table(lines, std::move(*layout));
  Trace trace{.file = lines.file(), .tool = "rocprof", .clock = TraceClock::boot};
  for (int gpus = 0; table.next();) {
    if (cell_named(table, "agent_type") != "GPU") continue;
    TraceDevice gpu{.label = formatted("GPU {}", gpus++),
                    .name = std::string(cell_named(table, "product_name")),
                    .pci_address = pci_address_in(table)};
    trace.devices.push_back(gpu);
    // A trace's "Agent 2" is either number, by a flag that leaves no sign in it.
    gpu.label = cell_named(table, "node_id");
    if (gpu.label == cell_named(table, "logical_node_id")) trace.devices.push_back(gpu);
  }
  return trace;
}

std::optional<std::filesystem::path> agent_info_beside(const std::filesystem::path& trace) {
  const std::string name = trace.filename().string();
  for (const char* report : {"kernel_trace.", "memory_copy_trace.", "counter_collection."}) {
    const auto at = name.rfind(report);
    if (at == std::string::npos) continue;
    auto path = trace.parent_path() / (name.substr(0, at) + "agent_info.csv");
    if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored)) return path;
  }
  return std::nullopt;
}

}  // namespace wattline::formats
