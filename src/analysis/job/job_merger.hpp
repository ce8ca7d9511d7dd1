#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/job/node_clocks.hpp"
#include "analysis/job/roll_call.hpp"
#include "analysis/report/report_merger.hpp"

namespace wattline {

/// Adds up a run, one node at a time, into the job's total and its steps.
class JobMerger {
 public:
  /// The reports of one node's steps, which have divided what they share.
  void add_node(std::vector<Report> parts);
  void add_unreadable(const std::string& step, const std::string& node, const std::string& cause);

  /// Nodes can be missed only from the whole run. `corrected` is given if the reports have those clock errors
  /// taken out already.
  Report finish(bool is_whole_run, const std::optional<ClockErrors>& corrected) &&;

 private:
  ReportMerger merger_;
  RollCall roll_call_;
  std::set<std::string> scripts_;  ///< The steps that launched others.
  /// Lone recordings outside Slurm's nodes: the job's, unless they turn out to have launched it elsewhere.
  std::vector<Report> possible_logins_;
};

}  // namespace wattline
