#pragma once

#include <map>
#include <string>
#include <utility>

#include "analysis/report/report.hpp"

namespace wattline {

/// Name and kind to position in `Report::regions`.
using RegionRows = std::map<std::pair<std::string, ActivityKind>, std::size_t>;

/// The same rows with their meters shown apart, for `reason`, and with no joules in the ledger.
Report without_energy(Report report, const std::string& reason);

/// Adds up the reports of single nodes, one at a time.
class ReportMerger {
 public:
  void add(Report node);
  /// Records that a node of the run could not be read.
  void add_missing(const Warning& cause);

  /// Sorts the rows and adds the warnings that concern the whole. Where some nodes were measured, the
  /// energy of modelled ones is left out.
  Report finish() &&;

 private:
  struct Sum {
    Report report;
    RegionRows region_rows;

    void add(Report other);
  };

  Sum modelled_;
  Sum others_;
  std::vector<std::pair<std::string, Warning>> warnings_;  ///< With their nodes.
};

}  // namespace wattline
