#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "analysis/ledger/options.hpp"
#include "analysis/report/report.hpp"
#include "formats/import.hpp"

namespace wattline {

struct WindowEdge {
  Nanos time = 0;
  bool is_date = false;  ///< Unix time, rather than time since the input's start.
};

struct ReportRequest {
  /// One run folder, some node files of a run, one trace, or any number of power logs.
  std::vector<std::filesystem::path> inputs;
  std::optional<std::filesystem::path> regions;  ///< Takes the place of the input's own.
  ImportOptions import;
  std::optional<WindowEdge> from;
  std::optional<WindowEdge> to;
  Method method = Method::automatic;
  Calibration calibration;
};

/// The ledger of the inputs. Leaves a summary beside each finished node file where it can. Throws `Error`.
Report make_report(const ReportRequest& request);

}  // namespace wattline
