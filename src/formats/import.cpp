#include "formats/import.hpp"

#include <algorithm>
#include <iterator>
#include <system_error>
#include <utility>

#include "base/text.hpp"
#include "formats/otf2/anchor.hpp"
#include "formats/otf2/otf2_import.hpp"
#include "formats/power/power_import.hpp"
#include "formats/regions/regions_table.hpp"
#include "formats/traces/other_exports.hpp"
#include "formats/traces/trace_import.hpp"
#include "formats/unrecognised.hpp"

namespace wattline {
namespace {

namespace fs = std::filesystem;
using namespace formats;

constexpr std::string_view known_regions =
    "give a table with the header name,start,end, or a trace from PyTorch, Chrome, nvprof, nsys or rocprofv3";

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

/// A profiler's database is binary too, and has a better message.
void refuse_binary(const LineReader& lines, std::string_view remedy) {
  if (lines.head().substr(0, 512).find('\0') != std::string_view::npos) refuse_other_exports(lines);
  refuse_unless_text(lines, remedy);
}

/// Reads one input of --regions: traces into `traces`, and a table, which must be alone, into `recording`.
void read_regions(const fs::path& path, const ImportOptions& options, std::vector<Trace>& traces,
                  Recording& recording) {
  if (is_folder(path)) {
    std::vector<Trace> found = read_traces_in(path);
    if (found.empty()) throw Error::in_file(path.string(), "is a folder without a trace", known_regions);
    std::ranges::move(found, std::back_inserter(traces));
    return;
  }
  LineReader lines(path);
  refuse_binary(lines, known_regions);
  if (auto trace = read_trace(lines)) return traces.push_back(std::move(*trace));
  if (!read_regions_table(lines, options, recording)) {
    refuse_other_exports(lines);
    throw Error::at_line(lines.file(), 1, "this is not a table of regions or a trace", known_regions);
  }
  if (!options.further_traces.empty())
    throw Error::in_file(lines.file(), "only traces can be given together with --regions", "give one table");
}

}  // namespace

Input import_input(const fs::path& path, const ImportOptions& options) {
  if (is_folder(path)) {
    if (const auto anchor = find_otf2_anchor(path)) return {read_otf2(*anchor, options)};
    if (auto traces = read_traces_in(path); !traces.empty()) return {.traces = std::move(traces)};
    throw Error::in_file(
        path.string(), "is a folder that holds neither a run nor an OTF2 archive nor a trace", known_inputs);
  }
  LineReader lines(path);
  if (is_otf2_anchor(lines.head())) return {read_otf2(path, options)};
  if (is_otf2_part(path)) throw part_of_archive(path);
  refuse_binary(lines, known_inputs);
  Input input;
  if (auto trace = read_trace(lines)) {
    input.traces.push_back(std::move(*trace));
  } else if (auto recording = read_power_log(lines, options)) {
    input.recordings.push_back(std::move(*recording));
  } else {
    refuse_other_exports(lines);
    throw unrecognised_text(lines);
  }
  return input;
}

std::vector<Recording> import_recordings(const fs::path& path, const ImportOptions& options) {
  Input input = import_input(path, options);
  if (!input.traces.empty()) input.recordings.push_back(times_of(std::move(input.traces)));
  return std::move(input.recordings);
}

void import_regions(const fs::path& path, const ImportOptions& options, Recording& recording) {
  std::vector<Trace> traces;
  read_regions(path, options, traces, recording);
  for (const fs::path& further : options.further_traces) read_regions(further, options, traces, recording);
  if (!traces.empty()) add_traces(std::move(traces), options, recording);
}

}  // namespace wattline
