#include "app/record.hpp"

#include "app/report.hpp"
#include "base/error.hpp"
#include "store/run_folder.hpp"

namespace wattline {

RecordOutcome record(const RecordOptions& options, const Notify& notify) {
  if (options.duration && !options.command.empty()) {
    throw Error("--duration samples the sensors without a command", "leave out one of the two");
  }
  if (!options.duration && options.command.empty()) {
    throw Error("there is nothing to record", "write 'wattline record -- COMMAND', or give --duration");
  }
  return launch_and_record(options, notify);
}

Report report_recorded(const RecordOutcome& outcome) {
  // Only a report on the whole run names missing nodes, and for a rank the others have yet to end.
  const bool is_whole = !outcome.run.empty() && !outcome.may_span_nodes &&
                        list_node_files(outcome.run).size() == outcome.node_files.size();
  return make_report({.inputs = is_whole ? std::vector{outcome.run} : outcome.node_files});
}

}  // namespace wattline
