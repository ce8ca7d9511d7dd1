#include <utility>

#include "analysis/report/joined_logs.hpp"
#include "analysis/report/node_report.hpp"
#include "analysis/report/report_merger.hpp"
#include "app/report_inputs.hpp"
#include "app/report_window.hpp"
#include "base/error.hpp"

namespace wattline {
namespace {

namespace fs = std::filesystem;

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

}  // namespace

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

}  // namespace wattline
