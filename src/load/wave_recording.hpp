#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.hpp"

namespace wattline {

struct WaveOptions {
  std::optional<std::string> device;  ///< See `choose_target`.
  Nanos duration = 45 * second;       ///< Of the waves, without the warm-up and the rests around them.
  Nanos interval = 2 * millisecond;
  std::filesystem::path sysroot = "/";
};

/// Drives square waves on a device while reading the node's sensors, and then writes an ordinary run with
/// each burst as a region. Changes no setting. Throws `Error`.
void record_waves(const WaveOptions& options, const std::function<std::filesystem::path()>& make_run_folder,
                  const std::function<void(std::string_view)>& notify);

}  // namespace wattline
