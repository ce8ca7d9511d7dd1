#pragma once

#include <map>
#include <set>
#include <string>

#include "analysis/report/report.hpp"

namespace wattline {

/// Compares the nodes that a run has with those that its launchers named.
class RollCall {
 public:
  /// Takes the lists of nodes out of the row: each of ten thousand nodes repeats them.
  void note(NodeRow& node, bool has_ended);
  /// A node whose file is there, and of no use.
  void note_unreadable(const std::string& step, const std::string& node);

  /// Names the missing nodes in `report.steps` and in warnings. The report must be of the whole run.
  void name_missing(Report& report) const;

 private:
  struct Step {
    std::string listed_nodes;  ///< Slurm's list of the step's nodes or, under mpirun, of the job's.
    bool list_is_exact = false;
    std::int64_t ranks = 0;
    std::map<std::string, std::int64_t> ranks_by_node;  ///< Negative where that is not known.
    std::set<std::string> names;                        ///< All by which those nodes go.
    std::set<std::string> without_end;
    std::set<std::string> unreadable;

    std::vector<std::string> listed_and_absent() const;
    std::int64_t absent_ranks() const;
  };

  static void name_missing(const Step& step, StepRow& row, Warnings& warnings);

  std::map<std::string, Step> steps_;
};

}  // namespace wattline
