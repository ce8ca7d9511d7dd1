#include <set>
#include <utility>

#include "analysis/report/node_report.hpp"
#include "analysis/report/report_merger.hpp"
#include "app/report_inputs.hpp"
#include "app/report_window.hpp"
#include "app/summary_cache.hpp"
#include "base/error.hpp"
#include "base/formatted.hpp"
#include "store/node_reader.hpp"
#include "store/run_folder.hpp"

namespace wattline {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> node_files_of(const ReportRequest& request) {
  const fs::path& first = request.inputs.front();
  if (request.import.column || request.import.interval) {
    throw Error::in_file(first.string(),
                         "it is a wattline run, and --column and --interval are for power logs",
                         "leave them out");
  }
  if (request.inputs.size() == 1 && is_run_folder(first)) {
    std::vector<fs::path> files = list_node_files(first);
    if (files.empty()) throw Error::in_file(first.string(), "the run holds no recording", "record it again");
    return files;
  }
  std::set<fs::path> files;
  for (const fs::path& input : request.inputs) {
    if (!is_node_file(input) || fs::canonical(input).parent_path() != fs::canonical(first).parent_path()) {
      throw Error::in_file(input.string(), "a run cannot be added to other inputs", "report them one by one");
    }
    files.insert(fs::canonical(input));
  }
  return {files.begin(), files.end()};
}

}  // namespace

Report report_run(const ReportRequest& request) {
  const std::vector<fs::path> files = node_files_of(request);
  check_regions_fit(request, files.size());
  ReportMerger merger;
  std::size_t unreadable = 0;
  const auto read = [&](const fs::path& file) -> std::optional<Recording> {
    try {
      return read_node_file(file);
    } catch (const Error& error) {
      if (++unreadable == files.size()) throw;
      merger.add_missing(
          {"node-unreadable", formatted("a node is missing from the total: {}", error.what())});
      return std::nullopt;
    }
  };

  Window window(request);
  std::vector<fs::path> readable;
  for (const fs::path& file : files) {
    if (!window.is_whole()) {
      const auto recording = read(file);
      if (!recording) continue;
      window.note(*recording);
    }
    readable.push_back(file);
  }

  const bool cacheable = window.is_whole() && !request.regions && request.method == Method::automatic &&
                         request.calibration.empty();
  for (const fs::path& file : readable) {
    const SummaryCache cache(file);
    std::optional<Report> report = cacheable ? cache.load() : std::nullopt;
    if (!report) {
      auto recording = read(file);
      if (!recording) continue;
      if (request.regions) import_regions(*request.regions, request.import, *recording);
      report = report_node(*recording, {window.on(*recording), request.method, request.calibration});
      if (cacheable && report->complete) cache.save(*report);
    }
    merger.add(std::move(*report));
  }
  Report report = std::move(merger).finish();
  window.check(report);
  return report;
}

}  // namespace wattline
