#include "app/report.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "analysis/report/joined_logs.hpp"
#include "analysis/report/node_report.hpp"
#include "analysis/report/report_merger.hpp"
#include "app/summary_cache.hpp"
#include "base/error.hpp"
#include "base/formatted.hpp"
#include "store/node_reader.hpp"
#include "store/run_folder.hpp"

namespace wattline {
namespace {

namespace fs = std::filesystem;

/// Turns the edges that the user gave into a window on each node's own axis.
class Window {
 public:
  explicit Window(const ReportRequest& request) : request_(request) {}

  bool is_whole() const { return !request_.from && !request_.to; }

  /// Every node must be noted first, since times count from the earliest start among them.
  void note(const Recording& recording) {
    if (const auto start = start_of(recording)) {
      const Nanos shared = *start + recording.unix_offset.value_or(0);
      origin_ = std::min(origin_.value_or(shared), shared);
    }
  }

  Interval on(const Recording& recording) const {
    if (is_whole()) return all_time;
    if (!recording.timed || !origin_)
      throw bad("it has no timed readings to take a window of", "leave out --from and --to");
    const Interval window{place(request_.from, recording, all_time.start),
                          place(request_.to, recording, all_time.end)};
    if (window.end <= window.start)
      throw Error("--from is not before --to", "both count from the start, so swap them");
    return window;
  }

  void check(const Report& report) const {
    if (is_whole() || report.energy_j) return;
    throw bad("it has no energy readings between --from and --to",
              "give times since its start, such as --from 10s --to 2m");
  }

 private:
  Error bad(std::string_view cause, std::string_view remedy) const {
    return Error::in_file(request_.inputs.front().string(), cause, remedy);
  }

  Nanos place(const std::optional<WindowEdge>& edge, const Recording& recording, Nanos otherwise) const {
    if (!edge) return otherwise;
    const Nanos offset = recording.unix_offset.value_or(0);
    if (!edge->is_date) return std::min(*origin_ - offset + edge->time, all_time.end);
    // A table's bare seconds may be Unix time without saying so; if they are not, the window is empty.
    return std::clamp(edge->time - offset, all_time.start, all_time.end);
  }

  const ReportRequest& request_;
  std::optional<Nanos> origin_;
};

bool is_own(const fs::path& input) {
  return is_run_folder(input) || is_node_file(input);
}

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

void check_regions_fit(const ReportRequest& request, std::size_t node_count) {
  if (!request.regions || node_count == 1) return;
  throw Error::in_file(request.inputs.front().string(),
                       formatted("it has {} nodes, and --regions is for one", node_count),
                       "give a single node's file");
}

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

std::vector<Recording> import_all(const ReportRequest& request) {
  if (request.inputs.size() == 1) return import_recordings(request.inputs.front(), request.import);
  std::vector<NamedLog> logs;
  for (const fs::path& input : request.inputs) {
    std::vector<Recording> nodes = import_recordings(input, request.import);
    if (nodes.size() != 1 || nodes.front().timeline.events) {
      throw Error::in_file(input.string(), "a trace cannot be added to other inputs", "report it by itself");
    }
    logs.push_back({input.string(), std::move(nodes.front())});
  }
  std::vector<Recording> joined;
  joined.push_back(joined_logs(std::move(logs)));
  return joined;
}

Report report_files(const ReportRequest& request) {
  std::vector<Recording> nodes = import_all(request);
  check_regions_fit(request, nodes.size());
  const bool is_power_log = nodes.size() == 1 && !nodes.front().timeline.events;
  Window window(request);
  for (const Recording& node : nodes) window.note(node);

  ReportMerger merger;
  for (Recording& node : nodes) {
    if (request.regions) import_regions(*request.regions, request.import, node);
    merger.add(report_node(node, {window.on(node), request.method, request.calibration}));
  }
  Report report = std::move(merger).finish();
  window.check(report);
  if (is_power_log && !report.energy_j) {
    throw Error::in_file(request.inputs.front().string(),
                         "it yields no joules: " + report.warnings.front().message,
                         "give a log with at least two valid readings");
  }
  return report;
}

}  // namespace

Report make_report(const ReportRequest& request) {
  if (request.inputs.empty()) throw Error("there is nothing to report", "give a run folder or a file");
  return std::ranges::any_of(request.inputs, is_own) ? report_run(request) : report_files(request);
}

}  // namespace wattline
