#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "base/environment.hpp"
#include "record/options.hpp"

namespace wattline {

/// The run that a `record` is to write or join.
struct RunTarget {
  std::filesystem::path shown;  ///< As the user would type it.
  std::filesystem::path real_path;
  std::optional<std::string> launch;
  bool named_by_user = false;
  bool folder_is_new = false;  ///< It was made just now, to reserve a default name.
};

/// Throws `Error`.
RunTarget choose_run_target(const RecordOptions& options, const Environment& environment);

}  // namespace wattline
