#include "formats/traces/trace_import.hpp"

#include <set>
#include <system_error>

#include "base/text.hpp"
#include "formats/traces/chrome/chrome_trace.hpp"
#include "formats/traces/tables/agent_info.hpp"
#include "formats/traces/tables/trace_table.hpp"

namespace wattline::formats {
namespace {

namespace fs = std::filesystem;

void add_files_in(const fs::path& folder, int levels, std::set<fs::path>& files) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().filename().string().starts_with('.')) continue;
    if (entry.is_regular_file(ignored)) files.insert(entry.path());
    if (levels > 0 && entry.is_directory(ignored)) add_files_in(entry.path(), levels - 1, files);
  }
}

}  // namespace

std::optional<Trace> read_trace(LineReader& lines) {
  if (auto trace = read_chrome_trace(lines)) return trace;
  // Every power log comes by here, and a look for a word is far quicker than one for a header.
  const std::string head = to_lower(lines.head());
  if (auto agents = contains(head, "agent_type") ? read_agent_info(lines) : std::nullopt) return agents;
  auto trace = contains(head, "start") || contains(head, "beginns") ? read_trace_table(lines) : std::nullopt;
  if (const auto path = trace && trace->tool == "rocprof" ? agent_info_beside(trace->file) : std::nullopt) {
    LineReader beside(*path);
    if (auto agents = read_agent_info(beside)) trace->devices = std::move(agents->devices);
  }
  return trace;
}

std::vector<Trace> read_traces_in(const fs::path& folder) {
  std::set<fs::path> files;
  add_files_in(folder, 1, files);
  std::vector<Trace> traces;
  for (const fs::path& file : files) {
    LineReader lines(file);
    if (auto trace = read_trace(lines)) traces.push_back(std::move(*trace));
  }
  return traces;
}

}  // namespace wattline::formats
