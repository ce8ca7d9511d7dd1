#include "app/record.hpp"

#include "base/error.hpp"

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

}  // namespace wattline
