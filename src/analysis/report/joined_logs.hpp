#pragma once

#include <string>
#include <vector>

#include "model/recording.hpp"

namespace wattline {

struct NamedLog {
  std::string name;  ///< The file's.
  Recording recording;
};

/// Makes one node of several power logs. Meters that share an id are kept apart under their files' names.
/// Throws `Error` for logs that cannot share an axis, or that show one device twice over the same time.
Recording joined_logs(std::vector<NamedLog> logs);

}  // namespace wattline
